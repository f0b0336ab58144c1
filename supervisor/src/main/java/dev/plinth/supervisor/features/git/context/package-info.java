/** Where a git command runs: its call, repository, configuration and environment. */
@NullMarked
package dev.plinth.supervisor.features.git.context;

import org.jspecify.annotations.NullMarked;
