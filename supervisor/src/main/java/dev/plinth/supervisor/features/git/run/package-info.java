/** Runs real git with the gate's rights, and what it starts with lesser ones. */
@NullMarked
package dev.plinth.supervisor.features.git.run;

import org.jspecify.annotations.NullMarked;
