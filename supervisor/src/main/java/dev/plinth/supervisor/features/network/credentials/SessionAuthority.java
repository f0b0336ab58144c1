package dev.plinth.supervisor.features.network.credentials;

import dev.plinth.profiles.network.Endpoint;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A session's certificate authority. Its key is never written anywhere. */
final class SessionAuthority {
  private static final int MAX_REMEMBERED = 256;
  private static final X500Name NAME = new X500Name("CN=Plinth session authority");
  private static final Duration LIFETIME = Duration.ofDays(365);
  private static final char[] NO_PASSWORD = {};

  private final SecureRandom random = new SecureRandom();
  private final KeyPair keys;
  private final KeyPair serverKeys;
  private final X509Certificate certificate;
  private final Map<List<Endpoint>, SSLContext> identities = new HashMap<>();

  SessionAuthority() throws GeneralSecurityException, IOException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    keys = generator.generateKeyPair();
    serverKeys = generator.generateKeyPair();
    certificate =
        sign(
            draft(NAME, keys)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
  }

  X509Certificate certificate() {
    return certificate;
  }

  /** What a server of those names shows to commands. */
  synchronized SSLContext identity(List<Endpoint> names)
      throws GeneralSecurityException, IOException {
    SSLContext known = identities.get(names);
    if (known != null) {
      return known;
    }
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry(
        "server", serverKeys.getPrivate(), NO_PASSWORD, new Certificate[] {issue(names)});
    KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
    managers.init(store, NO_PASSWORD);
    SSLContext context = TlsContexts.server(managers.getKeyManagers());
    if (identities.size() >= MAX_REMEMBERED) {
      identities.clear();
    }
    identities.put(names, context);
    return context;
  }

  private X509Certificate issue(List<Endpoint> names) throws GeneralSecurityException, IOException {
    GeneralName[] alternatives =
        names.stream()
            .map(
                name ->
                    new GeneralName(
                        name.address() == null ? GeneralName.dNSName : GeneralName.iPAddress,
                        name.host()))
            .toArray(GeneralName[]::new);
    return sign(
        draft(new X500Name("CN=Plinth proxy"), serverKeys)
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(alternatives))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(
                Extension.extendedKeyUsage,
                false,
                new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth)));
  }

  /** Strict verifiers, such as Python's, insist on the two key identifiers. */
  private X509v3CertificateBuilder draft(X500Name subject, KeyPair own)
      throws GeneralSecurityException, IOException {
    JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
    Instant start = Instant.now().minus(Duration.ofDays(1));
    return new JcaX509v3CertificateBuilder(
            NAME,
            new BigInteger(127, random),
            Date.from(start),
            Date.from(start.plus(LIFETIME)),
            subject,
            own.getPublic())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            identifiers.createSubjectKeyIdentifier(own.getPublic()))
        .addExtension(
            Extension.authorityKeyIdentifier,
            false,
            identifiers.createAuthorityKeyIdentifier(keys.getPublic()));
  }

  private X509Certificate sign(X509v3CertificateBuilder draft) throws GeneralSecurityException {
    try {
      return new JcaX509CertificateConverter()
          .getCertificate(
              draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }
}
