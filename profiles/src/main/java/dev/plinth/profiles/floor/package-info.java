/** The floor: what no command may change, in any mode, and every way through it. */
@NullMarked
package dev.plinth.profiles.floor;

import org.jspecify.annotations.NullMarked;
