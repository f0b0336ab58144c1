/** Windows calls for 64-bit JVMs, in which a handle fits a long. No policy. */
@NullMarked
package dev.plinth.bridge.windows;

import org.jspecify.annotations.NullMarked;
