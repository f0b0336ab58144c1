/** Finds the one file behind the many spellings of a Windows path. */
@NullMarked
package dev.plinth.supervisor.windows.paths;

import org.jspecify.annotations.NullMarked;
