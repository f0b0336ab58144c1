/** Serves the C client over a Unix socket, on Linux and macOS. */
@NullMarked
package dev.plinth.supervisor.daemon.unix;

import org.jspecify.annotations.NullMarked;
