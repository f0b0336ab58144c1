package dev.plinth.profiles.secrets;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the built-in secret files of one home and workspace, and the backups beside them. */
public final class SecretFiles {
  /** What editors, tools and people add to the name of a copy. */
  private static final Pattern BACKUP_SUFFIX =
      Pattern.compile(
          "(?i)[~#]|[._ -]\\(?(?:bak|backup|bkp?|old|orig|original|saved?|copy|prev|pre|sw[op]"
              + "|te?mp|corrupted|~?\\d)(?![a-z])");

  private static final List<String> SYSTEM =
      List.of("/usr", "/etc", "/opt", "/nix", "/dev", "/proc", "/sys", "/home/linuxbrew");

  private static final Pattern VARIANT =
      Pattern.compile("\\.(?:npmrc|yarnrc|netrc|pypirc|curlrc|gemrc|condarc)[._-].+");

  private final EnvironmentFilter filter;
  private final Path home;
  private final Path workspace;
  private final Disk disk;
  private final Set<Path> hidden;

  /** Gives a file's text without its secrets, or nothing if it holds none. Any thread may ask. */
  @FunctionalInterface
  public interface Cleaner {
    Optional<String> withoutSecrets(String text);
  }

  /**
   * How files are looked at, so that the caller knows when to look again.
   *
   * @param find the paths that an entry of a profile stands for
   * @param read the text of a regular file
   * @param list the wanted entries of a directory
   */
  public record Disk(
      Function<String, List<Path>> find,
      Function<Path, Optional<String>> read,
      BiFunction<Path, Predicate<Path>, Set<Path>> list) {}

  public SecretFiles(Profile profile, Path home, Path workspace, Disk disk) {
    this.filter = new EnvironmentFilter(profile);
    this.home = home;
    this.workspace = workspace;
    this.disk = disk;
    this.hidden = withBackups(find(SecretPaths.HIDDEN));
  }

  /** What commands can neither read nor change. The paths need not exist. */
  public Set<Path> hidden() {
    return hidden;
  }

  /** The files that may hold a secret among their settings. They need not exist. */
  public Map<Path, Cleaner> filtered(Collection<Path> gitConfigs, Collection<Path> projects) {
    Map<Path, Cleaner> files = new LinkedHashMap<>();
    withBackups(gitConfigs)
        .forEach(file -> files.put(file, SettingsFiles::gitConfigWithoutSecrets));
    Set<Path> settings = withBackups(find(SecretPaths.MIXED));
    // Named for what they are used for, as in .npmrc.work.
    settings.addAll(disk.list().apply(home, path -> VARIANT.matcher(nameOf(path)).matches()));
    for (String name : SecretPaths.entries(SecretPaths.IN_PROJECT)) {
      projects.forEach(project -> settings.add(project.resolve(name)));
    }
    for (Path file : settings) {
      files.putIfAbsent(file, text -> SettingsFiles.withoutSecrets(text, filter::neverGives));
    }
    withBackups(find(SecretPaths.STARTUP)).forEach(file -> addScript(file, files));
    return files;
  }

  private void addScript(Path file, Map<Path, Cleaner> files) {
    if (files.putIfAbsent(file, text -> new StartupFile(text, filter).withoutSecrets()) != null) {
      return;
    }
    StartupFile script = new StartupFile(disk.read().apply(file).orElse(""), filter);
    // Read as empty, these give the shell no error.
    Cleaner everything = text -> Optional.of("");
    outsideProject(script.secretSources()).forEach(source -> files.put(source, everything));
    for (Path sourced : outsideProject(script.sourced())) {
      if (hidden.stream().anyMatch(sourced::startsWith)) {
        files.put(sourced, everything);
      } else {
        addScript(sourced, files);
      }
    }
  }

  /** A project's own scripts stay writable, and the system's hold nobody's secret. */
  private List<Path> outsideProject(List<String> entries) {
    List<Path> paths = new ArrayList<>();
    entries.forEach(entry -> paths.addAll(disk.find().apply(entry)));
    paths.removeIf(path -> path.startsWith(workspace) && !home.startsWith(workspace));
    paths.removeIf(path -> !path.startsWith(home) && SYSTEM.stream().anyMatch(path::startsWith));
    return paths;
  }

  private List<Path> find(String list) {
    List<Path> paths = new ArrayList<>();
    SecretPaths.entries(list).forEach(entry -> paths.addAll(disk.find().apply(entry)));
    return paths;
  }

  private Set<Path> withBackups(Collection<Path> originals) {
    Map<Path, Set<String>> namesByFolder = new HashMap<>();
    for (Path original : originals) {
      Path folder = original.getParent();
      if (folder != null && (folder.startsWith(home) || folder.endsWith(".git"))) {
        namesByFolder.computeIfAbsent(folder, any -> new HashSet<>()).add(nameOf(original));
      }
    }
    Set<Path> all = new LinkedHashSet<>(originals);
    namesByFolder.forEach(
        (folder, names) ->
            all.addAll(
                disk.list()
                    .apply(
                        folder,
                        path -> isBackup(nameOf(path), names) && !workspace.startsWith(path))));
    return all;
  }

  private static boolean isBackup(String name, Set<String> originals) {
    for (Matcher suffix = BACKUP_SUFFIX.matcher(name); suffix.find(); ) {
      String stem = name.substring(0, suffix.start());
      // Vim and Emacs put a sign in front, and some people keep the extension last.
      if (originals.contains(stem)
          || (stem.startsWith("#") && originals.contains(stem.substring(1)))
          || (suffix.group().startsWith(".sw") && originals.contains(stem.replaceFirst("^\\.", "")))
          || originals.contains(stem + name.substring(Math.max(0, name.lastIndexOf('.'))))) {
        return true;
      }
    }
    return false;
  }

  private static String nameOf(Path path) {
    return OsText.of(path.getFileName());
  }
}
