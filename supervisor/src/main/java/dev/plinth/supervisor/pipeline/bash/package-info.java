/** Finds what a command line would do, without running it. */
@NullMarked
package dev.plinth.supervisor.pipeline.bash;

import org.jspecify.annotations.NullMarked;
