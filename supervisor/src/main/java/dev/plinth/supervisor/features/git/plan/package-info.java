/** Works out what a git command would do, and gets the approval that it needs. */
@NullMarked
package dev.plinth.supervisor.features.git.plan;

import org.jspecify.annotations.NullMarked;
