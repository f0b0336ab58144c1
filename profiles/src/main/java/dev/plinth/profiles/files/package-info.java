/** Which files a command may change or read: the floor, the writable roots and the hidden paths. */
@NullMarked
package dev.plinth.profiles.files;

import org.jspecify.annotations.NullMarked;
