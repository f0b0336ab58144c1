package dev.plinth.profiles.config;

import dev.plinth.profiles.Digest;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Spelling;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.LinkResolver;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** One layer: a profile and all that it extends, parents first. */
final class Chain {
  static final List<String> BUILT_IN = List.of("default", "strict", "ci");

  private static final int DEEPEST = 8;
  private static final int MAX_FILES = 32;
  private static final int MAX_BYTES = 256 * 1024;

  final List<Setting> settings = new ArrayList<>();
  final Set<Key> keys = EnumSet.noneOf(Key.class);
  final List<Path> files = new ArrayList<>();

  private final FilesystemSnapshot snapshot;
  private final Setting.Layer layer;
  private final StringBuilder content = new StringBuilder();
  private final Deque<String> open = new ArrayDeque<>();
  private final Set<String> done = new HashSet<>();

  Chain(FilesystemSnapshot snapshot, Setting.Layer layer) {
    this.snapshot = snapshot;
    this.layer = layer;
  }

  /** Whether a value of --profile or {@code extends} is a file's path and not a name. */
  static boolean isFile(String reference) {
    return reference.contains("/")
        || reference.contains("\\")
        || reference.toLowerCase(Locale.ROOT).endsWith(".toml");
  }

  /** Changes whenever a byte of any file in the chain does. */
  String digest() {
    return Digest.of(content.toString());
  }

  /** Reads a file that need not exist. One that may exist and cannot be read is an error. */
  Chain addIfPresent(Path file) {
    LinkResolver.Route route = snapshot.resolve(file);
    if (snapshot.exists(route.target())
        || Files.isSymbolicLink(file)
        || snapshot.forbidden().stream().anyMatch(route.target()::startsWith)) {
      addFile(file, "", layer == Setting.Layer.PROJECT);
    }
    return this;
  }

  /** Reads what a name or a path stands for; {@code source} begins any error. */
  Chain add(String reference, Path directory, String source) {
    if (isFile(reference)) {
      addFile(locate(reference, directory, source), source, layer == Setting.Layer.PROJECT);
    } else if (BUILT_IN.contains(reference)) {
      addBuiltIn(reference, directory);
    } else {
      addSaved(reference, source);
    }
    return this;
  }

  private Path locate(String reference, Path directory, String source) {
    try {
      Path file =
          reference.startsWith("~/")
              ? snapshot.where().home().resolve(OsText.path(reference.substring(2)))
              : directory.resolve(OsText.path(reference));
      // Before it is touched: on Windows, looking at another host's path sends it credentials.
      if (layer == Setting.Layer.PROJECT && !Objects.equals(file.getRoot(), directory.getRoot())) {
        throw outsideProject(file, source);
      }
      return file;
    } catch (InvalidPathException e) {
      throw new PlinthException(source + reference + " is not a valid path.", e);
    }
  }

  private void addSaved(String name, String source) {
    if (layer == Setting.Layer.POLICY) {
      throw new PlinthException(source + "a policy can extend only a built-in profile or a file.");
    }
    Path home = snapshot.where().home();
    Path file = locate(name + ".toml", ProfileLoader.savedProfiles(home), source);
    if (!snapshot.exists(snapshot.resolve(file).target())) {
      throw new PlinthException(
          "%sno profile is called \"%s\". Did you mean \"%s\"? See plinth profile list; a file's path needs a / or .toml."
              .formatted(source, name, Spelling.nearest(name, ProfileLoader.names(home))));
    }
    addFile(file, source, false);
  }

  private void addBuiltIn(String name, Path directory) {
    // The default is what holds when no key is set, so it costs no parsing.
    if (name.equals("default") || !done.add(name)) {
      return;
    }
    try (InputStream in = Objects.requireNonNull(Chain.class.getResourceAsStream(name + ".toml"))) {
      take(new ProfileFile(OsText.decode(in.readAllBytes()), "built-in " + name, layer), directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void addFile(Path file, String source, boolean confined) {
    Path target = snapshot.resolve(file).target();
    if (confined && !target.startsWith(snapshot.resolve(snapshot.where().workspace()).target())) {
      throw outsideProject(file, source);
    }
    String identity = OsText.of(target);
    if (open.contains(identity)) {
      throw new PlinthException(
          "%sextends goes in a circle: %s -> %s. Remove one of them."
              .formatted(source, String.join(" -> ", open), identity));
    }
    if (!done.add(identity)) {
      return;
    }
    if (open.size() >= DEEPEST || done.size() > MAX_FILES) {
      throw new PlinthException(
          "%sextends may go %d deep and take in %d files. Merge some of them."
              .formatted(source, DEEPEST, MAX_FILES));
    }
    String text = read(file, target, source);
    files.add(file);
    content.append(text.length()).append(':').append(text);
    open.addLast(identity);
    take(new ProfileFile(text, OsText.of(file), layer), Objects.requireNonNull(target.getParent()));
    open.removeLast();
  }

  private String read(Path file, Path target, String source) {
    String text = snapshot.read(file).orElse(null);
    if (text == null) {
      throw new PlinthException(
          "%scannot read the profile %s: %s"
              .formatted(
                  source,
                  OsText.of(file),
                  Files.notExists(target)
                      ? "there is no such file. Correct the path."
                      : "it is not a regular file that you may read. Check its kind and permissions."));
    }
    if (OsText.encode(text).length > MAX_BYTES) {
      throw new PlinthException(
          OsText.of(file) + " is larger than 256 KiB, the most a profile may be.");
    }
    return text;
  }

  private void take(ProfileFile file, Path directory) {
    for (ProfileFile.Parent parent : file.parents) {
      add(parent.reference(), directory, parent.source() + ": ");
    }
    settings.addAll(file.settings);
    keys.addAll(file.keys);
  }

  private static PlinthException outsideProject(Path file, String source) {
    return new PlinthException(
        "%sa project's settings must lie in the project, and %s leads out of it. Copy the file in, or pass it with --profile."
            .formatted(source, OsText.of(file)));
  }
}
