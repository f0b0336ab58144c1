/** What each call may reach: its proxy, granted ports in both directions, and Unix sockets. */
@NullMarked
package dev.plinth.supervisor.features.network;

import org.jspecify.annotations.NullMarked;
