package dev.plinth.profiles.config;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads the effective profile. Safe for concurrent use, and cheap while no file changes. */
public final class ProfileLoader {
  private static final ProfileLoader SYSTEM = new ProfileLoader(systemPolicy());
  private static final String CONFIG = ".plinth/config.toml";
  private static final int MAX_CACHED = 64;

  private final Path policy;
  private final Map<List<Object>, Loaded> cache = new ConcurrentHashMap<>();

  private record Loaded(Profile profile, FilesystemSnapshot snapshot) {}

  ProfileLoader(Path policy) {
    this.policy = policy;
  }

  /** The loader that obeys this machine's administrator. No variable can move the policy. */
  public static ProfileLoader system() {
    return SYSTEM;
  }

  /** The folder of the person's named profiles. */
  public static Path savedProfiles(Path home) {
    return home.resolve(".plinth/profiles");
  }

  public static Path projectConfig(Path workspace) {
    return workspace.resolve(CONFIG);
  }

  /** The built-in profiles, then the saved ones. A saved one cannot take a built-in name. */
  public static List<String> names(Path home) {
    Stream<String> saved =
        FilesystemSnapshot.list(savedProfiles(home), Files::isRegularFile).stream()
            .map(file -> OsText.of(file.getFileName()))
            .filter(name -> name.endsWith(".toml"))
            .map(name -> name.substring(0, name.length() - ".toml".length()));
    return Stream.concat(Chain.BUILT_IN.stream(), saved).distinct().toList();
  }

  /**
   * The built-in, user, project, flag and policy layers together.
   *
   * @param flag the value of --profile: a name, or a file relative to {@code cwd}
   * @throws PlinthException naming the file and line, if any layer is wrong
   */
  public Profile load(Surroundings where, @Nullable String flag, Path cwd) {
    List<Object> key =
        List.of(where.home(), where.workspace(), flag == null ? List.of() : List.of(flag, cwd));
    Loaded known = cache.get(key);
    if (known == null || !known.snapshot().holds(where.environment())) {
      FilesystemSnapshot snapshot = new FilesystemSnapshot(where);
      known = new Loaded(assemble(snapshot, flag, cwd, List.of()), snapshot);
      if (cache.size() >= MAX_CACHED) {
        cache.clear();
      }
      cache.put(key, known);
    }
    return known.profile();
  }

  /** As {@link #load}, with further settings of the person's that are in no file. */
  public Profile loadWith(Surroundings where, @Nullable String flag, Path cwd, List<Setting> more) {
    return assemble(new FilesystemSnapshot(where), flag, cwd, more);
  }

  /** Where the person's additions are saved: the file that --profile names, else their config. */
  public static Path fileToSave(Surroundings where, @Nullable String flag, Path cwd) {
    Chain chosen = new Chain(new FilesystemSnapshot(where), Setting.Layer.FLAG);
    if (flag != null) {
      chosen.add(flag, cwd, "");
    }
    return chosen.files.isEmpty() ? where.home().resolve(CONFIG) : chosen.files.get(0);
  }

  /** Whether the administrator's policy lets the person add this entry to a list. */
  public boolean permits(Surroundings where, Setting entry) {
    Layers layers = new Layers();
    layers.settings.add(entry);
    layers.cap(new Chain(new FilesystemSnapshot(where), Setting.Layer.POLICY).addIfPresent(policy));
    return layers.settings.contains(entry);
  }

  /** Trusts the project's settings as they are now, and returns those that needed it. */
  public List<Setting> trust(Surroundings where) throws IOException {
    FilesystemSnapshot snapshot = new FilesystemSnapshot(where);
    Chain project = project(snapshot);
    if (project.files.isEmpty()) {
      throw new PlinthException(
          "this project has no " + CONFIG + " to trust. plinth init proposes one.");
    }
    Layers layers = new Layers();
    layers.add(user(snapshot));
    new Trust(snapshot).grant(project);
    return layers.loosening(project, false).stream()
        .filter(setting -> !Layers.isPersonal(setting))
        .toList();
  }

  /** Takes the trust back, and says whether there was any. */
  public boolean distrust(Surroundings where) throws IOException {
    return new Trust(new FilesystemSnapshot(where)).revoke();
  }

  private Profile assemble(
      FilesystemSnapshot snapshot, @Nullable String flag, Path cwd, List<Setting> more) {
    Chain user = user(snapshot);
    Chain project = project(snapshot);
    Chain chosen = new Chain(snapshot, Setting.Layer.FLAG);
    if (flag != null) {
      chosen.add(flag, cwd, "");
    }
    Chain caps = new Chain(snapshot, Setting.Layer.POLICY).addIfPresent(policy);

    Layers layers = new Layers();
    layers.add(user);
    List<Setting> loosening = layers.loosening(project, chosen.keys.contains(Key.READ));
    List<String> notices = withhold(snapshot, project, loosening);
    layers.add(project);
    // It runs uncontained, and a file that a flag names may have come with a repository.
    String saved = OsText.of(savedProfiles(snapshot.where().home())) + File.separator;
    if (chosen.settings.removeIf(
        each -> each.key() == Key.NOTIFY && !each.source().startsWith(saved))) {
      notices.add(
          "ignored %s in %s: only ~/%s or a named profile may set that."
              .formatted(Key.NOTIFY, flag, CONFIG));
    }
    layers.add(chosen);
    layers.settings.addAll(more);
    layers.cap(caps);
    if (HostSystem.LINUX.isCurrent()) {
      List<Setting> dropped = layers.dropPermitsForContained();
      if (!dropped.isEmpty()) {
        notices.add(
            "ignored some of %s: with linux.tier = \"none\", they count only from the file that sets it."
                .formatted(keysOf(dropped)));
      }
    }

    List<Path> files = new ArrayList<>();
    List.of(user, project, chosen, caps).forEach(chain -> files.addAll(chain.files));
    String name = flag == null ? "default" : flag;
    return new Profile(name, layers.settings, files, notices);
  }

  /** Takes from a project what it may not set, and says so. */
  private static List<String> withhold(
      FilesystemSnapshot snapshot, Chain project, List<Setting> loosening) {
    List<Setting> personal = new ArrayList<>();
    List<Setting> untrusted = new ArrayList<>();
    loosening.forEach(setting -> (Layers.isPersonal(setting) ? personal : untrusted).add(setting));
    List<String> notices = new ArrayList<>();
    if (project.settings.removeAll(new HashSet<>(personal))) {
      notices.add(
          "ignored %s in %s: only ~/%s or --profile may set that."
              .formatted(keysOf(personal), CONFIG, CONFIG));
    }
    if (!untrusted.isEmpty() && !new Trust(snapshot).covers(project)) {
      project.settings.removeAll(new HashSet<>(untrusted));
      notices.add(
          "ignored %s in %s: a project can only tighten until the person reads that file and runs plinth profile trust."
              .formatted(keysOf(untrusted), CONFIG));
    }
    return notices;
  }

  private static String keysOf(List<Setting> settings) {
    return settings.stream()
        .map(setting -> setting.key().toString())
        .distinct()
        .collect(Collectors.joining(", "));
  }

  private static Chain user(FilesystemSnapshot snapshot) {
    return new Chain(snapshot, Setting.Layer.USER)
        .addIfPresent(snapshot.where().home().resolve(CONFIG));
  }

  private static Chain project(FilesystemSnapshot snapshot) {
    Chain chain = new Chain(snapshot, Setting.Layer.PROJECT);
    Surroundings where = snapshot.where();
    boolean isHome =
        snapshot
            .resolve(where.workspace())
            .target()
            .equals(snapshot.resolve(where.home()).target());
    return isHome ? chain : chain.addIfPresent(projectConfig(where.workspace()));
  }

  private static Path systemPolicy() {
    if (HostSystem.WINDOWS.isCurrent()) {
      return Path.of("C:\\ProgramData\\Plinth\\policy.toml");
    }
    return Path.of(
        HostSystem.MACOS.isCurrent() ? "/Library/Application Support/Plinth" : "/etc/plinth",
        "policy.toml");
  }
}
