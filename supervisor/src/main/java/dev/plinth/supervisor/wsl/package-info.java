/** Hands a call on Windows to the Plinth inside a WSL distribution. */
@NullMarked
package dev.plinth.supervisor.wsl;

import org.jspecify.annotations.NullMarked;
