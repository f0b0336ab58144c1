/** Containment on Linux: finds the best tier that the kernel allows, and runs a session in it. */
@NullMarked
package dev.plinth.supervisor.sandbox.linux;

import org.jspecify.annotations.NullMarked;
