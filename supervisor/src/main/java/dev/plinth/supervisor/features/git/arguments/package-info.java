/** Parses a git command line, and refuses what is not on the allowlist. */
@NullMarked
package dev.plinth.supervisor.features.git.arguments;

import org.jspecify.annotations.NullMarked;
