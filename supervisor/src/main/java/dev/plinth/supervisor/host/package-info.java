/** Where Plinth's own files are, and small services that every part of the supervisor uses. */
@NullMarked
package dev.plinth.supervisor.host;

import org.jspecify.annotations.NullMarked;
