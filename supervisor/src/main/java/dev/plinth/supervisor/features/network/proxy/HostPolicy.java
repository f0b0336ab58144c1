package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.network.Endpoint;
import org.jspecify.annotations.Nullable;

/** Decides whether a host may be contacted at all. It is asked before the name is resolved. */
public interface HostPolicy {
  /**
   * Why not, or null. May block while the person is asked.
   *
   * @param url the whole URL of a plain request, or {@code https://host:port/} for a tunnel
   */
  @Nullable Denial judge(Endpoint target, String url);
}
