/** What git's commands did to a repository's refs, index and stashes, and how it is put back. */
@NullMarked
package dev.plinth.supervisor.workspace.history;

import org.jspecify.annotations.NullMarked;
