/** The Model Context Protocol server of {@code plinth mcp}. */
@NullMarked
package dev.plinth.supervisor.mcp;

import org.jspecify.annotations.NullMarked;
