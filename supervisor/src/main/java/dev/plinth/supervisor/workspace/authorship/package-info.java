/**
 * Tells someone's work from what may be deleted unasked: what Plinth made, build output, and what
 * git can restore.
 */
@NullMarked
package dev.plinth.supervisor.workspace.authorship;

import org.jspecify.annotations.NullMarked;
