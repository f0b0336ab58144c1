/** Calls that only macOS has. */
@NullMarked
package dev.plinth.bridge.darwin;

import org.jspecify.annotations.NullMarked;
