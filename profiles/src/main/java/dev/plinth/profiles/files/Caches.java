package dev.plinth.profiles.files;

import dev.plinth.profiles.Digest;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The package caches that commands may write: never a tool's config or its bin folder. */
public final class Caches {
  private static final Map<String, List<String>> LISTS = readLists();

  private static final boolean MACOS = HostSystem.MACOS.isCurrent();

  private Caches() {}

  /** The shared caches, where the person's variables and tool settings put them. */
  static List<Path> shared(FilesystemSnapshot snapshot) {
    List<String> entries = new ArrayList<>(list("shared"));
    if (MACOS) {
      entries.addAll(list("shared-on-macos"));
    }
    Path home = snapshot.where().home();
    String mavenFlags = snapshot.variable("MAVEN_OPTS") + " " + snapshot.variable("MAVEN_ARGS");
    addSetting(entries, mavenFlags, "maven.repo.local", "-Dmaven\\.repo\\.local=(\\S+)");
    addSetting(
        entries,
        snapshot.read(home.resolve(".m2/settings.xml")).orElse("").replaceAll("(?s)<!--.*?-->", ""),
        "localRepository",
        "<localRepository>([^<]+)<");
    String npmrc = snapshot.read(home.resolve(".npmrc")).orElse("");
    addSetting(entries, npmrc, "cache", "(?m)^\\uFEFF?cache *= *\"?([^\"\\r\\n]+)");
    PathTemplates places = new PathTemplates(snapshot);
    List<Path> caches = new ArrayList<>();
    for (String entry : entries) {
      firstOf(List.of(entry.split("\\|", -1)), places).ifPresent(caches::add);
    }
    for (String entry : list("shared-if-present")) {
      firstOf(List.of(entry), places)
          .filter(path -> snapshot.exists(snapshot.resolve(path).target()))
          .ifPresent(caches::add);
    }
    caches.add(pnpmStore(snapshot));
    return caches;
  }

  /** Variables that keep tools quiet and their caches out of the project, unless already set. */
  static Map<String, String> settings(
      FilesystemSnapshot snapshot, Path workspace, @Nullable Path privateRoot) {
    // A cache is never hard-linked into the workspace, and npm's check for updates would prompt.
    Map<String, String> settings =
        new HashMap<>(Map.of("UV_LINK_MODE", "copy", "npm_config_update_notifier", "false"));
    Predicate<String> has = name -> snapshot.exists(workspace.resolve(name));
    // Where it cannot link, pnpm would make a store in the project. npm warns of its variable.
    if (has.test("pnpm-lock.yaml")
        || has.test("pnpm-workspace.yaml")
        || (!has.test("package-lock.json") && isInstalled("pnpm", snapshot))) {
      String store =
          OsText.of(privateRoot == null ? pnpmStore(snapshot) : privateRoot.resolve("pnpm"));
      settings.put("npm_config_store_dir", store);
      settings.put("pnpm_config_store_dir", store);
    }
    return settings;
  }

  private static boolean isInstalled(String program, FilesystemSnapshot snapshot) {
    return new PathTemplates(snapshot)
        .findEvery("$PATH/" + program).stream()
            .anyMatch(path -> snapshot.exists(snapshot.resolve(path).target()));
  }

  private static Path pnpmStore(FilesystemSnapshot snapshot) {
    PathTemplates places = new PathTemplates(snapshot);
    List<String> choices =
        new ArrayList<>(List.of("$pnpm_config_store_dir", "$npm_config_store_dir"));
    for (String file : List.of("~/.npmrc", "$XDG_CONFIG_HOME/pnpm/rc")) {
      String text = firstOf(List.of(file), places).flatMap(snapshot::read).orElse("");
      addSetting(choices, text, "store-dir", "(?m)^\\uFEFF?store-dir *= *\"?([^\"\\r\\n]+)");
    }
    choices.add("$PNPM_HOME/store");
    choices.add(MACOS ? "~/Library/pnpm/store" : "$XDG_DATA_HOME/pnpm/store");
    return firstOf(choices, places).orElseThrow();
  }

  private static Optional<Path> firstOf(List<String> choices, PathTemplates places) {
    return choices.stream().flatMap(choice -> places.findEvery(choice).stream()).findFirst();
  }

  /** Go's counters have no variable of their own, and nothing in them is ever run. */
  static boolean isUnmovable(Path cache) {
    return cache.endsWith("go/telemetry/local") || cache.endsWith("go/telemetry/upload");
  }

  /** Cargo's locks, which are empty files where other caches are folders. */
  public static boolean isLockFile(Path cache) {
    return cache.endsWith(".package-cache") || cache.endsWith(".package-cache-mutate");
  }

  /** Cargo's record of what was last used, which only it can make, and can do without. */
  public static boolean isDatabase(Path cache) {
    return cache.endsWith(".global-cache") || cache.endsWith(".global-cache-journal");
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
    environment
        .keySet()
        .removeAll(Set.of("NPM_CONFIG_CACHE", "npm_config_store_dir", "pnpm_config_store_dir"));
    for (String entry : list("private")) {
      String[] parts = entry.split("=", 2);
      environment.put(parts[0], OsText.of(root.resolve(parts[1])));
    }
    environment.merge(
        "MAVEN_OPTS",
        "-Dmaven.repo.local=" + OsText.of(root.resolve("maven/repository")),
        (theirs, ours) -> theirs + " " + ours);
  }

  private static List<String> list(String section) {
    return Objects.requireNonNull(LISTS.get(section), section);
  }

  private static Map<String, List<String>> readLists() {
    Map<String, List<String>> lists = new HashMap<>();
    try (InputStream in =
        Objects.requireNonNull(
            Caches.class.getResourceAsStream("/dev/plinth/profiles/catalogue/caches.txt"))) {
      List<String> words = new ArrayList<>();
      for (String line : OsText.decode(in.readAllBytes()).lines().toList()) {
        if (line.startsWith("[")) {
          words = new ArrayList<>();
          lists.put(line.substring(1, line.indexOf(']')), words);
        } else if (!line.startsWith("#")) {
          words.addAll(PathTemplates.words(line));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lists;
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
