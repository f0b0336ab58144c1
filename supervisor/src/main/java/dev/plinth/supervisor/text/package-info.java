/** Diffs, highlighting and colour for a terminal. Untrusted text never reaches it raw. */
@NullMarked
package dev.plinth.supervisor.text;

import org.jspecify.annotations.NullMarked;
