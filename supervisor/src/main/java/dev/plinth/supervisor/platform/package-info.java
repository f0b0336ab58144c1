/** Picks the containment backend for the system that Plinth runs on. */
@NullMarked
package dev.plinth.supervisor.platform;

import org.jspecify.annotations.NullMarked;
