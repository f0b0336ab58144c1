package dev.plinth.supervisor.features.network.credentials;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.plinth.supervisor.base.Background;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A new authority, and the content of the files that list it beside the person's. Making one would
 * be a third of an agent's wait, so the next is made in advance. None serves two sessions.
 */
final class TrustFiles {
  /** Long enough for the session that took the last one to have started. */
  private static final Duration SPARE_DELAY = Duration.ofMillis(400);

  /** A certificate's validity counts from when it was made. */
  private static final Duration SPARE_LIFE = Duration.ofDays(1);

  private static final AtomicReference<@Nullable TrustFiles> SPARE = new AtomicReference<>();

  final SessionAuthority authority = new SessionAuthority();
  final byte[] bundle;
  final byte[] javaStore;
  private final List<Certificate> roots;
  private final Instant made = Instant.now();

  private TrustFiles(List<Certificate> roots) throws GeneralSecurityException, IOException {
    this.roots = roots;
    bundle = bundleWith(roots);
    ByteArrayOutputStream store = new ByteArrayOutputStream();
    // A store of this type is read without its password.
    storeOf(withAuthority(roots)).store(store, "changeit".toCharArray());
    javaStore = store.toByteArray();
  }

  static TrustFiles take(List<Certificate> roots) throws GeneralSecurityException, IOException {
    TrustFiles spare = SPARE.getAndSet(null);
    var unused = Background.after(SPARE_DELAY, () -> makeSpare(roots));
    boolean fits =
        spare != null
            && spare.roots.equals(roots)
            && Duration.between(spare.made, Instant.now()).abs().compareTo(SPARE_LIFE) < 0;
    return fits ? spare : new TrustFiles(roots);
  }

  private static void makeSpare(List<Certificate> roots) {
    try {
      SPARE.set(new TrustFiles(roots));
    } catch (GeneralSecurityException | IOException e) {
      // The next session tries for itself, and tells why it failed.
    }
  }

  /** The authority and these others, as PEM. */
  byte[] bundleWith(Collection<Certificate> others) throws GeneralSecurityException {
    StringBuilder text = new StringBuilder();
    for (Certificate each : withAuthority(others)) {
      text.append("-----BEGIN CERTIFICATE-----\n")
          .append(Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(each.getEncoded()))
          .append("\n-----END CERTIFICATE-----\n");
    }
    return text.toString().getBytes(US_ASCII);
  }

  static KeyStore storeOf(Collection<Certificate> certificates)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (Certificate each : certificates) {
      store.setCertificateEntry("authority-" + store.size(), each);
    }
    return store;
  }

  private List<Certificate> withAuthority(Collection<Certificate> others) {
    List<Certificate> all = new ArrayList<>(others);
    all.add(authority.certificate());
    return all;
  }
}
