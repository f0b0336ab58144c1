/** What the servers for agents' harnesses share: framing, arguments, and commands on pipes. */
@NullMarked
package dev.plinth.supervisor.agents.stdio;

import org.jspecify.annotations.NullMarked;
