/** Decides whether a call runs, asks or is refused. */
@NullMarked
package dev.plinth.supervisor.pipeline;

import org.jspecify.annotations.NullMarked;
