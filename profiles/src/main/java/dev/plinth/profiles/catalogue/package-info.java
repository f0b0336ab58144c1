/** What well-known commands do, as data. */
@NullMarked
package dev.plinth.profiles.catalogue;

import org.jspecify.annotations.NullMarked;
