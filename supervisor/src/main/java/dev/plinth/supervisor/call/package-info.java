/** Where features such as the git gate, undo, the proxy and limits plug into a call. */
@NullMarked
package dev.plinth.supervisor.call;

import org.jspecify.annotations.NullMarked;
