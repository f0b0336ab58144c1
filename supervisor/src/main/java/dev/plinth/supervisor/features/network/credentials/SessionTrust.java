package dev.plinth.supervisor.features.network.credentials;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Both sides of the TLS that a session's proxy ends. Commands trust the session's authority beside
 * the person's own, and the proxy trusts only the person's.
 */
public final class SessionTrust {
  private final SessionAuthority authority;
  private final Set<Certificate> roots;
  private final Path bundle;
  private final Path javaStore;
  private @Nullable SSLContext outward;

  /** Writes the files for commands, which hold no key, into a folder that they can read. */
  SessionTrust(Surroundings where, Predicate<Path> writable, Path folder)
      throws GeneralSecurityException, IOException {
    authority = new SessionAuthority();
    TrustedRoots found = TrustedRoots.of(where, writable);
    roots = found.forProxy;
    List<Certificate> all = new ArrayList<>(found.forCommands);
    all.add(authority.certificate());
    StringBuilder text = new StringBuilder();
    for (Certificate each : all) {
      text.append(pem(each));
    }
    bundle = Nest.createPrivate(folder).resolve("authorities.crt");
    javaStore = folder.resolve("authorities.cacerts");
    Files.writeString(bundle, text);
    try (OutputStream out = Files.newOutputStream(javaStore)) {
      // A store of this type is read without its password.
      storeOf(all).store(out, "changeit".toCharArray());
    }
  }

  /** What a server of those names shows to commands. */
  public SSLContext identity(List<Endpoint> names) throws IOException {
    try {
      return authority.identity(names);
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  /** What real servers are verified with. */
  public synchronized SSLContext outward() throws IOException {
    try {
      if (outward == null) {
        outward = TlsContexts.client(storeOf(roots));
      }
      return outward;
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  /** Points a command's tools at the files. */
  public void apply(Map<String, String> environment) {
    TrustedRoots.VARIABLES.forEach(name -> environment.put(name, OsText.of(bundle)));
    for (String name : TrustedRoots.JAVA_VARIABLES) {
      environment.computeIfPresent(
          name, (key, options) -> TrustedRoots.JAVA_OPTION.matcher(options).replaceAll(""));
    }
    environment.merge(
        "JAVA_TOOL_OPTIONS",
        "-Djavax.net.ssl.trustStore=\"" + OsText.of(javaStore) + "\"",
        (own, added) -> (own + " " + added).strip());
  }

  private static KeyStore storeOf(Collection<Certificate> certificates)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (Certificate each : certificates) {
      store.setCertificateEntry("authority-" + store.size(), each);
    }
    return store;
  }

  private static String pem(Certificate certificate) throws GeneralSecurityException {
    return "-----BEGIN CERTIFICATE-----\n"
        + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded())
        + "\n-----END CERTIFICATE-----\n";
  }
}
