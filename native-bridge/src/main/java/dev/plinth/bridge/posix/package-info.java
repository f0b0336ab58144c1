/** The C library's calls that Linux and macOS share. Paths and arguments are bytes. */
@NullMarked
package dev.plinth.bridge.posix;

import org.jspecify.annotations.NullMarked;
