/** The Model Context Protocol server of {@code plinth mcp}. */
@NullMarked
package dev.plinth.supervisor.agents.mcp;

import org.jspecify.annotations.NullMarked;
