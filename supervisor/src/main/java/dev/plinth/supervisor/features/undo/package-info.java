/** The deletion guard, the recording of what commands change, and showing and undoing that. */
@NullMarked
package dev.plinth.supervisor.features.undo;

import org.jspecify.annotations.NullMarked;
