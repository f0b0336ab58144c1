/**
 * A workspace's files as they last were, for systems where no broker sees a change coming. It holds
 * each name's stat, and a copy of whatever git cannot restore.
 */
@NullMarked
package dev.plinth.supervisor.features.undo.shadow;

import org.jspecify.annotations.NullMarked;
