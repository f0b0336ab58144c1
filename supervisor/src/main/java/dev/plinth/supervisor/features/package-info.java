/** Where features such as the git gate, undo, the proxy and limits plug into a call. */
@NullMarked
package dev.plinth.supervisor.features;

import org.jspecify.annotations.NullMarked;
