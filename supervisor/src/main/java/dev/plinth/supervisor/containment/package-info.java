/** What every operating system's backend offers. Nothing here is particular to one of them. */
@NullMarked
package dev.plinth.supervisor.containment;

import org.jspecify.annotations.NullMarked;
