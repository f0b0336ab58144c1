/** The tier without a broker, where read-only mounts are the boundary. */
@NullMarked
package dev.plinth.supervisor.sandbox.linux.mounts;

import org.jspecify.annotations.NullMarked;
