package dev.plinth.supervisor.cli.init;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds an ecosystem's registries in the person's variables and files, else by asking the tool. */
final class Registries {
  private static final Pattern URL = Pattern.compile("https?://[^\\s\"'<>,|)]+");
  private static final Pattern COMMENT =
      Pattern.compile("(?s:<!--.*?-->)|(?m:^[ \\t]*(?:#|;|//).*)");

  private static final String NPM_SETTING = "(?im)^.{0,200}?registry(?:Server)?\"?\\s*[=: ].*";
  private static final String PYTHON_SETTING =
      "(?m)(?:index[-_]url|find-links|\\burl)\\s*[=:].*(?:\\R[ \\t]+http.*)*";
  private static final String URL_ELEMENT = "<url>[^<]*";

  private final FilesystemSnapshot snapshot;
  private final InstalledTools tools;

  /** Each registry found so far, and where. */
  private final Map<Endpoint, String> found = new LinkedHashMap<>();

  Registries(Surroundings where) {
    snapshot = new FilesystemSnapshot(where);
    tools = new InstalledTools(where);
  }

  Map<Endpoint, String> of(Ecosystem ecosystem) {
    found.clear();
    switch (ecosystem) {
      case NPM, BUN, DENO -> npm();
      case MAVEN -> maven();
      case GRADLE -> gradle();
      case PYTHON, POETRY -> python();
      case CARGO -> cargo();
      case GO -> go();
      case BUNDLER -> inFiles("(?m)^.*(?:MIRROR|- http).*", "~/.bundle/config", "~/.gemrc");
      case COMPOSER -> inFiles("\"url\".*", "$XDG_CONFIG_HOME/composer/config.json");
    }
    return new LinkedHashMap<>(found);
  }

  private void npm() {
    inVariables(
        "npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER");
    inFiles(
        NPM_SETTING,
        "$npm_config_userconfig",
        "$NPM_CONFIG_USERCONFIG",
        "~/.npmrc",
        "~/.yarnrc",
        "~/.yarnrc.yml");
    // The files may name only the registries of scopes.
    take(
        tools.ask("npm", "config", "get", "registry", "--no-update-notifier"),
        "npm config get registry");
  }

  private void maven() {
    String settings = read("~/.m2/settings.xml");
    inText(settings, URL_ELEMENT, "~/.m2/settings.xml");
    if (!Pattern.compile("<mirrorOf>[^<]*(?:\\*(?!:)|(?<!!)central)")
        .matcher(settings.replace("external:http:*", ""))
        .find()) {
      inText(COMMENT.matcher(tools.mavenSuperPom()).replaceAll(""), URL_ELEMENT, "Maven's default");
    }
  }

  private void gradle() {
    inFiles(".+", "$GRADLE_USER_HOME/init.gradle", "$GRADLE_USER_HOME/init.gradle.kts");
    Path scripts = new PathTemplates(snapshot).find("$GRADLE_USER_HOME/init.d");
    if (scripts != null) {
      FilesystemSnapshot.list(scripts, any -> true)
          .forEach(script -> inFiles(".+", OsText.of(script)));
    }
    if (found.isEmpty()) {
      maven();
    }
  }

  private void python() {
    inVariables(
        "PIP_INDEX_URL",
        "PIP_EXTRA_INDEX_URL",
        "UV_DEFAULT_INDEX",
        "UV_INDEX",
        "UV_INDEX_URL",
        "UV_EXTRA_INDEX_URL");
    inFiles(
        PYTHON_SETTING,
        "$PIP_CONFIG_FILE",
        "$XDG_CONFIG_HOME/pip/pip.conf",
        "~/.pip/pip.conf",
        "/etc/pip.conf",
        "~/Library/Application Support/pip/pip.conf",
        "$APPDATA/pip/pip.ini",
        "$UV_CONFIG_FILE",
        "$XDG_CONFIG_HOME/uv/uv.toml");
    if (found.isEmpty()) {
      inText(
          tools.ask("python3", "-I", "-m", "pip", "install", "--help"),
          "\\(default\\s+http\\S+",
          "pip's default");
    }
  }

  private void cargo() {
    inVariables(
        snapshot.where().environment().keySet().stream()
            .filter(name -> name.startsWith("CARGO_REGISTRIES_") && name.endsWith("_INDEX"))
            .sorted()
            .toArray(String[]::new));
    inFiles("\\b(?:registry|index)\\s*=.*", "$CARGO_HOME/config.toml", "$CARGO_HOME/config");
  }

  private void go() {
    inVariables("GOPROXY");
    inFiles("GOPROXY=.*", "$GOENV", "$XDG_CONFIG_HOME/go/env");
    take(tools.ask("go", "env", "GOPROXY"), "go env GOPROXY");
    String checksums = tools.ask("go", "env", "GOSUMDB").strip();
    if (checksums.contains(".")) {
      take(
          checksums.contains("://") ? checksums : "https://" + checksums.replaceFirst("\\+.*", ""),
          "go env GOSUMDB");
    }
  }

  private void inVariables(String... names) {
    for (String name : names) {
      take(snapshot.variable(name), "$" + name);
    }
  }

  private void inFiles(String setting, String... files) {
    for (String file : files) {
      inText(read(file), setting, file);
    }
  }

  private String read(String file) {
    Path path = new PathTemplates(snapshot).find(file);
    return path == null ? "" : COMMENT.matcher(snapshot.read(path).orElse("")).replaceAll("");
  }

  private void inText(String text, String setting, String source) {
    Pattern.compile(setting).matcher(text).results().forEach(line -> take(line.group(), source));
  }

  private void take(String text, String source) {
    for (Matcher url = URL.matcher(text); url.find(); ) {
      try {
        Endpoint registry = Endpoint.ofUrl(url.group());
        // Maven's settings block plain HTTP with a mirror at this address.
        if (!registry.host().equals("0.0.0.0")) {
          found.putIfAbsent(registry, source);
        }
      } catch (PlinthException e) {
        // A placeholder such as https://${host}/, which names no host.
      }
    }
  }
}
