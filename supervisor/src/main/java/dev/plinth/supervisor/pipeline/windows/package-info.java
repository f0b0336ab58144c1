/** Tells the pipeline what a native Windows command does. */
@NullMarked
package dev.plinth.supervisor.pipeline.windows;

import org.jspecify.annotations.NullMarked;
