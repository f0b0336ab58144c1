/** Which program an argument list starts on Windows, and with which command line. */
@NullMarked
package dev.plinth.supervisor.windows.launch;

import org.jspecify.annotations.NullMarked;
