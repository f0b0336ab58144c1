package dev.plinth.supervisor.features.network.credentials;

import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;

/** Chooses the implementation of TLS. */
final class TlsContexts {
  private TlsContexts() {}

  static SSLContext create() throws GeneralSecurityException {
    return SSLContext.getInstance("TLS");
  }
}
