package dev.plinth.profiles.files;

import dev.plinth.profiles.Digest;
import dev.plinth.profiles.OsText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The package caches that commands may write: never a tool's config or its bin folder. */
public final class Caches {
  /** One cache a word. Of the places between bars, the first that names a path is the one used. */
  private static final List<String> SHARED =
      Places.words(
          """
          ~/.m2/repository $MAVEN_USER_HOME/wrapper
          $GRADLE_USER_HOME/caches $GRADLE_USER_HOME/wrapper $GRADLE_USER_HOME/daemon
          $GRADLE_USER_HOME/native $GRADLE_USER_HOME/.tmp $GRADLE_USER_HOME/workers
          $GRADLE_USER_HOME/notifications $GRADLE_USER_HOME/kotlin-profile
          $npm_config_cache|$NPM_CONFIG_CACHE|~/.npm $XDG_CACHE_HOME/node-gyp
          $COREPACK_HOME|$XDG_CACHE_HOME/node/corepack
          $pnpm_config_store_dir|$npm_config_store_dir|$PNPM_HOME/store|$XDG_DATA_HOME/pnpm/store
          $XDG_CACHE_HOME/pnpm $XDG_STATE_HOME/pnpm
          $YARN_CACHE_FOLDER|$XDG_CACHE_HOME/yarn $YARN_GLOBAL_FOLDER|~/.yarn/berry
          $XDG_DATA_HOME/yarn/berry
          $PIP_CACHE_DIR|$XDG_CACHE_HOME/pip $UV_CACHE_DIR|$XDG_CACHE_HOME/uv
          $CARGO_HOME/registry $CARGO_HOME/git $CARGO_HOME/.package-cache
          $CARGO_HOME/.package-cache-mutate $CARGO_HOME/.global-cache $CARGO_HOME/.global-cache-journal
          $GOCACHE|$XDG_CACHE_HOME/go-build $GOMODCACHE|$GOPATH/pkg/mod $GOPATH/pkg/sumdb
          $XDG_CONFIG_HOME/go/telemetry/local
          """);

  private static final List<String> SHARED_ON_MACOS =
      Places.words(
          """
          ~/Library/Caches/node-gyp ~/Library/pnpm/store ~/Library/Caches/pnpm ~/Library/Caches/Yarn
          ~/Library/Caches/pip ~/Library/Caches/go-build ~/Library/Application+Support/go/telemetry/local
          """);

  /** The variable that moves each cache, and its folder among the private ones. */
  private static final Map<String, String> PRIVATE =
      Map.ofEntries(
          Map.entry("XDG_CACHE_HOME", "xdg"),
          Map.entry("MAVEN_USER_HOME", "maven"),
          Map.entry("GRADLE_USER_HOME", "gradle"),
          Map.entry("npm_config_cache", "npm"),
          Map.entry("npm_config_store_dir", "pnpm"),
          Map.entry("pnpm_config_store_dir", "pnpm"),
          Map.entry("COREPACK_HOME", "corepack"),
          Map.entry("YARN_CACHE_FOLDER", "yarn"),
          Map.entry("YARN_GLOBAL_FOLDER", "yarn-berry"),
          Map.entry("PIP_CACHE_DIR", "pip"),
          Map.entry("UV_CACHE_DIR", "uv"),
          Map.entry("CARGO_HOME", "cargo"),
          Map.entry("GOCACHE", "go-build"),
          Map.entry("GOMODCACHE", "go/pkg/mod"),
          Map.entry("GOPATH", "go"));

  private Caches() {}

  /** The shared caches, where the person's variables and tool settings put them. */
  static List<Path> shared(Survey survey) {
    List<String> entries = new ArrayList<>(SHARED);
    if (System.getProperty("os.name").startsWith("Mac")) {
      entries.addAll(SHARED_ON_MACOS);
    }
    Path home = survey.where().home();
    String mavenFlags = survey.variable("MAVEN_OPTS") + " " + survey.variable("MAVEN_ARGS");
    addSetting(entries, mavenFlags, "maven.repo.local", "-Dmaven\\.repo\\.local=(\\S+)");
    addSetting(
        entries,
        survey.read(home.resolve(".m2/settings.xml")).orElse("").replaceAll("(?s)<!--.*?-->", ""),
        "localRepository",
        "<localRepository>([^<]+)<");
    String npmrc = survey.read(home.resolve(".npmrc")).orElse("");
    addSetting(entries, npmrc, "cache", "(?m)^\\W?cache *= *\"?([^\"\\r\\n]+)");
    addSetting(entries, npmrc, "store-dir", "(?m)^\\W?store-dir *= *\"?([^\"\\r\\n]+)");
    Places places = new Places(survey);
    List<Path> caches = new ArrayList<>();
    for (String entry : entries) {
      for (String choice : entry.split("\\|", -1)) {
        Path found = places.find(choice);
        if (found != null) {
          caches.add(found);
          break;
        }
      }
    }
    return caches;
  }

  /** The parent of every workspace's private caches. */
  static Path privateParent(Path home) {
    return home.resolve(".cache/plinth");
  }

  /** The name of one workspace's private caches. */
  static String privateName(Path workspace) {
    return Digest.of(OsText.of(workspace)).substring(0, 20);
  }

  /** Points each tool at its folder among the private caches. */
  static void redirect(Map<String, String> environment, Path root) {
    environment.remove("NPM_CONFIG_CACHE");
    PRIVATE.forEach((name, folder) -> environment.put(name, OsText.of(root.resolve(folder))));
    environment.merge(
        "MAVEN_OPTS",
        "-Dmaven.repo.local=" + OsText.of(root.resolve("maven/repository")),
        (theirs, ours) -> theirs + " " + ours);
  }

  private static void addSetting(List<String> entries, String text, String name, String pattern) {
    Matcher setting = text.contains(name) ? Pattern.compile(pattern).matcher(text) : null;
    if (setting != null && setting.find()) {
      String value = setting.group(1).strip().replace("${user.home}", "~").replace("${env.", "${");
      // A relative cache lies in the workspace, which is writable as it is.
      if (value.startsWith("/") || value.startsWith("~") || value.startsWith("$")) {
        entries.add(value);
      }
    }
  }
}
