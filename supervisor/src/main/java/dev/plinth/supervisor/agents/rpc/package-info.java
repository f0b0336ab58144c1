/** The JSON-RPC server of {@code plinth serve}. */
@NullMarked
package dev.plinth.supervisor.agents.rpc;

import org.jspecify.annotations.NullMarked;
