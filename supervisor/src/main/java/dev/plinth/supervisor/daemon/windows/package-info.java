/** The Java client and the named-pipe server on Windows, and the hand-over to WSL. */
@NullMarked
package dev.plinth.supervisor.daemon.windows;

import org.jspecify.annotations.NullMarked;
