/** Profiles and the values that every layer shares. Starts no process and makes no native call. */
@NullMarked
package dev.plinth.profiles;

import org.jspecify.annotations.NullMarked;
