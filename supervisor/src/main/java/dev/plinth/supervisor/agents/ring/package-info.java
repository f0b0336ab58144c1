/** {@code plinth agent}: a whole agent inside containment, apart from its commands. */
@NullMarked
package dev.plinth.supervisor.agents.ring;

import org.jspecify.annotations.NullMarked;
