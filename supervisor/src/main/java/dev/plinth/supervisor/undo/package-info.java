/** The deletion guard, the recording of what commands change, and showing and undoing that. */
@NullMarked
package dev.plinth.supervisor.undo;

import org.jspecify.annotations.NullMarked;
