/** Windows' paths, and which program an argument list starts there. */
@NullMarked
package dev.plinth.supervisor.base.windows;

import org.jspecify.annotations.NullMarked;
