/**
 * Tells someone's work from what may be deleted unasked: what Plinth made, build output, and what
 * git can restore.
 */
@NullMarked
package dev.plinth.supervisor.work;

import org.jspecify.annotations.NullMarked;
