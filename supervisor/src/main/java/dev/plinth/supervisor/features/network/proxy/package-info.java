/** The HTTP, CONNECT and SOCKS5 proxy, and a fetch that passes the same checks. */
@NullMarked
package dev.plinth.supervisor.features.network.proxy;

import org.jspecify.annotations.NullMarked;
