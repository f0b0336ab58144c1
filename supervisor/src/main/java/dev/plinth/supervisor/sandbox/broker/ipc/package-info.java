/** The broker's syscalls on sockets, System V objects and processes. */
@NullMarked
package dev.plinth.supervisor.sandbox.broker.ipc;

import org.jspecify.annotations.NullMarked;
