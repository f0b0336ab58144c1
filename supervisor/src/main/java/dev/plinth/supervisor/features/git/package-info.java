/** The git gate: the one door through the floor, for git's own data and nothing else. */
@NullMarked
package dev.plinth.supervisor.features.git;

import org.jspecify.annotations.NullMarked;
