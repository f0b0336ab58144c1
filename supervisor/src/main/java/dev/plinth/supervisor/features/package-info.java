/** The values that the git gate, undo, the proxy and limits take from a call and add to it. */
@NullMarked
package dev.plinth.supervisor.features;

import org.jspecify.annotations.NullMarked;
