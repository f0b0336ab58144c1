/** The command line on Windows: a Java client, and the supervisor's server on a named pipe. */
@NullMarked
package dev.plinth.supervisor.pipe;

import org.jspecify.annotations.NullMarked;
