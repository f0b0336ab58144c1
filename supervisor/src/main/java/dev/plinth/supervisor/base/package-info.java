/** Where Plinth's own files are, how they are stored, and text that is safe for a terminal. */
@NullMarked
package dev.plinth.supervisor.base;

import org.jspecify.annotations.NullMarked;
