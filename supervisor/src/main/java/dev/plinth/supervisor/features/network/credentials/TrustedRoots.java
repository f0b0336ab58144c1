package dev.plinth.supervisor.features.network.credentials;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The authorities that the person's own tools trust: the system's, and those in their settings. */
final class TrustedRoots {
  static final String NODE_VARIABLE = "NODE_EXTRA_CA_CERTS";

  /** Each names a file of certificates for some tool. */
  static final List<String> VARIABLES =
      List.of(
          "SSL_CERT_FILE",
          "CURL_CA_BUNDLE",
          "GIT_SSL_CAINFO",
          NODE_VARIABLE,
          "npm_config_cafile",
          "NPM_CONFIG_CAFILE",
          "REQUESTS_CA_BUNDLE",
          "PIP_CERT",
          "CARGO_HTTP_CAINFO",
          "AWS_CA_BUNDLE");

  static final List<String> JAVA_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", "MAVEN_OPTS", "GRADLE_OPTS");

  static final Pattern JAVA_OPTION =
      Pattern.compile("(?<!\\S)-Djavax\\.net\\.ssl\\.trustStore(\\w*)=(\"[^\"]*\"|'[^']*'|\\S*)");

  private static final List<String> SYSTEM_FILES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  private static final Pattern SETTING =
      Pattern.compile("(?im)^[ \\t]*(?:cafile|cert|sslCAInfo)[ \\t]*[=:][ \\t]*\"?([^\"\\r\\n]*)");
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*+-----END CERTIFICATE-----");

  private static final int MAX_PARSED = 8;

  private static final class Parsed {
    final byte[] content;
    final List<Certificate> certificates;

    Parsed(byte[] content) {
      this.content = content;
      certificates = parse(new String(content, ISO_8859_1));
    }
  }

  /** By file. The system's list is the same in every session. */
  private static final Map<String, Parsed> PARSED = new ConcurrentHashMap<>();

  private static final List<File> JAVA_STORES =
      Stream.of("jssecacerts", "cacerts")
          .map(name -> new File(System.getProperty("java.home"), "lib/security/" + name))
          .toList();

  /** Good for as long as the stores keep these times, which is the JDK's own rule. */
  private record JavaRoots(List<Long> times, List<Certificate> roots) {}

  private static volatile @Nullable JavaRoots javaRoots;

  final Set<Certificate> forCommands = new LinkedHashSet<>();
  final List<Certificate> nodeExtras = new ArrayList<>();

  /** Without those in files that commands can write, which could vouch for a server of theirs. */
  final Set<Certificate> forProxy = new LinkedHashSet<>();

  private final Predicate<Path> writable;

  private TrustedRoots(Predicate<Path> writable) {
    this.writable = writable;
  }

  /** A file that cannot be read adds nothing, so its servers are refused. */
  static TrustedRoots of(Surroundings where, Predicate<Path> writable)
      throws GeneralSecurityException {
    TrustedRoots found = new TrustedRoots(writable);
    found.forProxy.addAll(ofJava());
    found.forCommands.addAll(found.forProxy);
    SYSTEM_FILES.stream()
        .filter(file -> Files.exists(Path.of(file)))
        .limit(1)
        .forEach(found::addFile);
    Map<String, String> environment = where.environment();
    VARIABLES.forEach(name -> found.addFile(environment.getOrDefault(name, "")));
    found.nodeExtras.addAll(certificatesIn(environment.getOrDefault(NODE_VARIABLE, "")));
    JAVA_VARIABLES.forEach(name -> found.addStore(environment.getOrDefault(name, "")));

    FilesystemSnapshot snapshot = new FilesystemSnapshot(where);
    PathTemplates places = new PathTemplates(snapshot);
    Stream.of(
            SavedLogins.NPM_FILES,
            SavedLogins.PIP_FILES,
            List.of("~/.gitconfig", "$XDG_CONFIG_HOME/git/config"))
        .flatMap(List::stream)
        .flatMap(file -> Stream.ofNullable(places.find(file)))
        .filter(file -> Files.exists(file) && !writable.test(file))
        .flatMap(file -> SETTING.matcher(snapshot.read(file).orElse("")).results())
        .map(setting -> setting.group(1).strip())
        .map(file -> file.startsWith("~/") ? OsText.of(where.home()) + file.substring(1) : file)
        .forEach(found::addFile);
    return found;
  }

  private static List<Certificate> ofJava() throws GeneralSecurityException {
    List<Long> times = JAVA_STORES.stream().map(File::lastModified).toList();
    JavaRoots known = javaRoots;
    if (known == null || !known.times().equals(times)) {
      TrustManagerFactory java = TrustManagerFactory.getInstance("PKIX");
      java.init((KeyStore) null);
      Certificate[] roots = ((X509TrustManager) java.getTrustManagers()[0]).getAcceptedIssuers();
      known = new JavaRoots(times, List.of(roots));
      javaRoots = known;
    }
    return known.roots();
  }

  private void addFile(String file) {
    if (isFile(file)) {
      certificatesIn(file).forEach(adderFor(file));
    }
  }

  private static List<Certificate> certificatesIn(String file) {
    if (!isFile(file)) {
      return List.of();
    }
    try {
      byte[] content = Files.readAllBytes(OsText.path(file));
      Parsed known = PARSED.get(file);
      if (known == null || !Arrays.equals(known.content, content)) {
        known = new Parsed(content);
        if (PARSED.size() > MAX_PARSED) {
          PARSED.clear();
        }
        PARSED.put(file, known);
      }
      return known.certificates;
    } catch (IOException unreadable) {
      // The tool that it was meant for could not use it either.
      return List.of();
    }
  }

  private static List<Certificate> parse(String text) {
    List<Certificate> found = new ArrayList<>();
    for (Matcher each = CERTIFICATE.matcher(text); each.find(); ) {
      try {
        found.add(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(each.group().getBytes(ISO_8859_1))));
      } catch (GeneralSecurityException damaged) {
        // The file's other certificates still count.
      }
    }
    return found;
  }

  private void addStore(String options) {
    Map<String, String> given = new HashMap<>();
    JAVA_OPTION
        .matcher(options)
        .results()
        .forEach(each -> given.put(each.group(1), each.group(2).replaceAll("^[\"']|[\"']$", "")));
    String file = given.getOrDefault("", "");
    String password = given.get("Password");
    if (!isFile(file)) {
      return;
    }
    try {
      KeyStore store =
          KeyStore.getInstance(
              OsText.path(file).toFile(), password == null ? null : password.toCharArray());
      for (String alias : Collections.list(store.aliases())) {
        Stream.ofNullable(store.getCertificate(alias)).forEach(adderFor(file));
      }
    } catch (IOException | GeneralSecurityException unreadable) {
      // The JVM that it was meant for could not use it either.
    }
  }

  private Consumer<Certificate> adderFor(String file) {
    Consumer<Certificate> own = forCommands::add;
    return writable.test(OsText.path(file)) ? own : own.andThen(forProxy::add);
  }

  private static boolean isFile(String file) {
    return file.startsWith("/") && Files.isRegularFile(OsText.path(file));
  }
}
