/** Linux system calls, their numbers and their structures, for x86-64 and aarch64. */
@NullMarked
package dev.plinth.bridge.linux;

import org.jspecify.annotations.NullMarked;
