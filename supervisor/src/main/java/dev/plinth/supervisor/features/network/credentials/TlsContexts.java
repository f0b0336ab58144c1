package dev.plinth.supervisor.features.network.credentials;

import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Provider;
import java.security.Security;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.conscrypt.Conscrypt;

/**
 * TLS by Conscrypt. Only the broker gets the optimising compiler, and the JDK's own ciphers then
 * carry under 10 MB a second. They serve only where Conscrypt has no build, as with musl.
 */
final class TlsContexts {
  private static final Provider PROVIDER =
      Conscrypt.isAvailable()
          ? Conscrypt.newProviderBuilder().provideTrustManager(true).build()
          : Security.getProvider("SunJSSE");

  private TlsContexts() {}

  static SSLContext server(KeyManager[] identity) throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS", PROVIDER);
    context.init(identity, new TrustManager[0], null);
    return context;
  }

  static SSLContext client(KeyStore roots) throws GeneralSecurityException {
    TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX", PROVIDER);
    managers.init(roots);
    SSLContext context = SSLContext.getInstance("TLS", PROVIDER);
    context.init(new KeyManager[0], managers.getTrustManagers(), null);
    return context;
  }
}
