package dev.plinth.supervisor.features.network.credentials;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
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
  private final Path nodeExtras;
  private @Nullable SSLContext outward;

  /** Writes the files for commands, which hold no key, into a folder that they can read. */
  SessionTrust(Surroundings where, Predicate<Path> writable, Path folder)
      throws GeneralSecurityException, IOException {
    TrustedRoots found = TrustedRoots.of(where, writable);
    roots = found.forProxy;
    TrustFiles files = TrustFiles.take(List.copyOf(found.forCommands));
    authority = files.authority;
    bundle = Files.write(Nest.createPrivate(folder).resolve("authorities.crt"), files.bundle);
    javaStore = Files.write(folder.resolve("authorities.cacerts"), files.javaStore);
    nodeExtras = Files.write(folder.resolve("extra.crt"), files.bundleWith(found.nodeExtras));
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
        outward = TlsContexts.client(TrustFiles.storeOf(roots));
      }
      return outward;
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  /** Points a command's tools at the files. */
  public void apply(Map<String, String> environment) {
    TrustedRoots.VARIABLES.forEach(name -> environment.put(name, OsText.of(bundle)));
    // Node adds these to its own list, and parses every one at each start.
    environment.put(TrustedRoots.NODE_VARIABLE, OsText.of(nodeExtras));
    for (String name : TrustedRoots.JAVA_VARIABLES) {
      environment.computeIfPresent(
          name, (key, options) -> TrustedRoots.JAVA_OPTION.matcher(options).replaceAll(""));
    }
    environment.merge(
        "JAVA_TOOL_OPTIONS",
        "-Djavax.net.ssl.trustStore=\"" + OsText.of(javaStore) + "\"",
        (own, added) -> (own + " " + added).strip());
  }
}
