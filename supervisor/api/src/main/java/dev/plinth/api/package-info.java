/**
 * Runs an agent's commands under Plinth from Java. Start with {@link dev.plinth.api.Plinth}. This
 * is the only supported package; everything else is internal.
 */
@NullMarked
package dev.plinth.api;

import org.jspecify.annotations.NullMarked;
