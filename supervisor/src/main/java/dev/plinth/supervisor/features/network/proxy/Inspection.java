package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.credentials.ResponseMask;
import dev.plinth.supervisor.features.network.credentials.SessionTrust;
import org.jspecify.annotations.Nullable;

/** Says for which hosts the proxy ends TLS, and decides about each request to them. */
public interface Inspection {
  boolean covers(Endpoint target);

  SessionTrust trust();

  /**
   * Judges and records a request, and then puts its credentials into its headers. It may wait for
   * the person.
   */
  Cleared clear(SeenRequest request) throws ProxyDenied;

  /**
   * Refuses a server that could be a command. Asked once it is connected, before anything is sent.
   */
  void checkServer(SeenRequest request) throws ProxyDenied;

  /** Reports that a request was refused for its form, or its server for its certificate. */
  void report(Denial denial);

  /**
   * A request that may be sent.
   *
   * @param mask null if the host has no credential
   */
  record Cleared(@Nullable ResponseMask mask) {}
}
