/** Reads a git repository's state without writing to it or running anything that it names. */
@NullMarked
package dev.plinth.supervisor.workspace.repository;

import org.jspecify.annotations.NullMarked;
