/** Limits on a command's memory, processes and file size, and what its whole tree used. */
@NullMarked
package dev.plinth.supervisor.features.limits;

import org.jspecify.annotations.NullMarked;
