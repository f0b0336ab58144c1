/** The table of syscalls, and the loop that hands each trapped one to its handler. */
@NullMarked
package dev.plinth.supervisor.sandbox.broker.dispatch;

import org.jspecify.annotations.NullMarked;
