/**
 * The write broker. A command holds no right to change files or make connections: seccomp hands
 * each such call to this package, which resolves it, judges it and makes it on the command's
 * behalf.
 */
@NullMarked
package dev.plinth.supervisor.sandbox.broker;

import org.jspecify.annotations.NullMarked;
