package dev.plinth.supervisor.features.network.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.io.IOException;
import java.io.StringReader;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Finds the logins in the person's settings for npm, pip and Maven. A file that commands can write
 * is never read, since it could send any variable to any host.
 */
final class SavedLogins {
  static final List<String> NPM_FILES =
      List.of("$npm_config_userconfig", "$NPM_CONFIG_USERCONFIG", "~/.npmrc");
  static final List<String> PIP_FILES =
      List.of(
          "$PIP_CONFIG_FILE",
          "$XDG_CONFIG_HOME/pip/pip.conf",
          "~/.pip/pip.conf",
          "~/Library/Application Support/pip/pip.conf");

  private static final List<String> INDEX_VARIABLES =
      List.of("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX");
  private static final Pattern NPM_LINE =
      Pattern.compile(
          "[\\s\"]*+(//[^\\s=\"]+):(\\w++)\"?\\s*+=\\s*+[\"']?(.*?)[\"']?(?:\\s[#;].*)?\\s*");
  private static final Pattern URL_WITH_LOGIN =
      Pattern.compile("(https?://)([^\\s/:]*+)(?::([^\\s/]*))?@([^\\s@/]++[^\\s\"']*+)");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(?:env\\.)?(\\w+)\\??}");

  private final FilesystemSnapshot snapshot;
  private final Predicate<Path> writable;
  private final List<SavedLogin> found = new ArrayList<>();

  private SavedLogins(FilesystemSnapshot snapshot, Predicate<Path> writable) {
    this.snapshot = snapshot;
    this.writable = writable;
  }

  static List<SavedLogin> find(FilesystemSnapshot snapshot, Predicate<Path> writable) {
    SavedLogins logins = new SavedLogins(snapshot, writable);
    NPM_FILES.forEach(logins::npm);
    INDEX_VARIABLES.forEach(name -> logins.urls(name, snapshot.variable(name)));
    PIP_FILES.forEach(file -> logins.urls(file, logins.read(file)));
    logins.maven("~/.m2/settings.xml");
    return List.copyOf(logins.found);
  }

  private void npm(String file) {
    Map<String, Map<String, String>> registries = new LinkedHashMap<>();
    for (String line : read(file).lines().toList()) {
      Matcher setting = NPM_LINE.matcher(line);
      if (setting.matches()) {
        registries
            .computeIfAbsent(expand(setting.group(1)), any -> new HashMap<>())
            .put(setting.group(2), expand(setting.group(3)));
      }
    }
    registries.forEach(
        (address, settings) -> {
          String url = "https:" + address;
          String token = settings.getOrDefault("_authToken", "");
          String[] pair = decoded(settings.getOrDefault("_auth", "")).split(":", 2);
          if (!token.isEmpty()) {
            add(file, url, "Authorization", "Bearer " + token, token);
          } else if (pair.length == 2) {
            addBasic(file, url, pair[0], pair[1]);
          } else if (settings.containsKey("_password")) {
            addBasic(
                file,
                url,
                settings.getOrDefault("username", ""),
                decoded(settings.get("_password")));
          }
        });
  }

  private void urls(String source, String text) {
    Matcher url = URL_WITH_LOGIN.matcher(text.replaceAll("(?m)^\\s*[#;].*", ""));
    while (url.find()) {
      addBasic(
          source, url.group(1) + url.group(4), unescaped(url.group(2)), unescaped(url.group(3)));
    }
  }

  /** Only the settings' own repositories count: a POM could give any address that id. */
  private void maven(String file) {
    String text = read(file);
    Element settings = text.contains("<server>") ? parseXml(text) : null;
    if (settings == null) {
      return;
    }
    for (Element server : elements(settings, "server")) {
      Stream.of("mirror", "repository", "pluginRepository")
          .flatMap(kind -> elements(settings, kind).stream())
          .filter(repository -> text(repository, "id").equals(text(server, "id")))
          .forEach(repository -> addServer(file, text(repository, "url"), server));
    }
  }

  private void addServer(String file, String url, Element server) {
    String password = text(server, "password");
    // One in braces is encrypted.
    if (!password.isEmpty() && !password.matches("(?s).*\\{.+}.*")) {
      addBasic(file, url, text(server, "username"), password);
    }
    for (Element header : elements(server, "property")) {
      String name = text(header, "name");
      String value = text(header, "value");
      if (name.matches("(?i)Authorization|[\\w-]+-(Token|Key|Api)")) {
        add(file, url, name, value, value.substring(value.lastIndexOf(' ') + 1));
      }
    }
  }

  private void addBasic(String source, String url, String user, String password) {
    String encoded = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    add(source, url, "Authorization", "Basic " + encoded, password.isEmpty() ? user : password);
  }

  private void add(String source, String url, String header, String value, String secret) {
    if (secret.isEmpty() || !value.matches("[!-~][ -~]*+")) {
      return;
    }
    try {
      String path = url.replaceFirst("^\\w+://[^/]*/?", "/");
      String token = value.substring(value.lastIndexOf(' ') + 1);
      found.add(
          new SavedLogin(source, Endpoint.ofUrl(url), path, header, value, List.of(secret, token)));
    } catch (PlinthException noHost) {
      // The tool cannot use that entry either.
    }
  }

  private String read(String file) {
    Path path = new PathTemplates(snapshot).find(file);
    String text = path == null ? "" : snapshot.read(path).orElse("");
    return path == null || text.isEmpty() || writable.test(path) ? "" : text.replace("\uFEFF", "");
  }

  private String expand(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(name -> Matcher.quoteReplacement(snapshot.variable(name.group(1))));
  }

  private String text(Element parent, String name) {
    return elements(parent, name).stream()
        .findFirst()
        .map(element -> expand(element.getTextContent().strip()))
        .orElse("");
  }

  private static List<Element> elements(Element parent, String name) {
    NodeList nodes = parent.getElementsByTagName(name);
    return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i)).toList();
  }

  private static @Nullable Element parseXml(String text) {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      DocumentBuilder builder = factory.newDocumentBuilder();
      builder.setErrorHandler(new DefaultHandler());
      return builder.parse(new InputSource(new StringReader(text.strip()))).getDocumentElement();
    } catch (IOException | ParserConfigurationException | SAXException malformed) {
      // Maven itself says what is wrong with it.
      return null;
    }
  }

  private static String decoded(String base64) {
    try {
      return new String(Base64.getDecoder().decode(base64), UTF_8);
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }

  private static String unescaped(@Nullable String part) {
    return part == null
        ? ""
        : URLDecoder.decode(
            part.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
