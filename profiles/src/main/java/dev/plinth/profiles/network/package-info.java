/** Hosts, addresses and the patterns that grant them. Nothing here resolves a name or connects. */
@NullMarked
package dev.plinth.profiles.network;

import org.jspecify.annotations.NullMarked;
