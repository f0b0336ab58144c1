/**
 * Blocking TCP in the host's network or a session's. Each direction has a thread, so a slow reader
 * holds its writer back. No policy.
 */
@NullMarked
package dev.plinth.supervisor.features.network.tcp;

import org.jspecify.annotations.NullMarked;
