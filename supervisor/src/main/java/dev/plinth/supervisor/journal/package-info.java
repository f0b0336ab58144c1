/** The undo store: one append-only journal for each command that changed files. */
@NullMarked
package dev.plinth.supervisor.journal;

import org.jspecify.annotations.NullMarked;
