/** What the servers for agents' harnesses share: framing, arguments, and commands on pipes. */
@NullMarked
package dev.plinth.supervisor.harness;

import org.jspecify.annotations.NullMarked;
