/** Watches and limits what git and commands do to a repository while they run. */
@NullMarked
package dev.plinth.supervisor.features.git.guards;

import org.jspecify.annotations.NullMarked;
