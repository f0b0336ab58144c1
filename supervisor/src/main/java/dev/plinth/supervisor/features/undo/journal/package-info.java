/** The undo store: one append-only journal for each command that changed files. */
@NullMarked
package dev.plinth.supervisor.features.undo.journal;

import org.jspecify.annotations.NullMarked;
