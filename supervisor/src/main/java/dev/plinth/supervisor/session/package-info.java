/** Sessions and the life of a call. Knows nothing of the command line or the server. */
@NullMarked
package dev.plinth.supervisor.session;

import org.jspecify.annotations.NullMarked;
