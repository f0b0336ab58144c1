/** Puts other makers' agents under Plinth: answers their hooks, and installs those hooks. */
@NullMarked
package dev.plinth.supervisor.agents.hooks;

import org.jspecify.annotations.NullMarked;
