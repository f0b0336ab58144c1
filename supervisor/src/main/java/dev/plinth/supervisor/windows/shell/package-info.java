/** Tells the pipeline what a native Windows command does. */
@NullMarked
package dev.plinth.supervisor.windows.shell;

import org.jspecify.annotations.NullMarked;
