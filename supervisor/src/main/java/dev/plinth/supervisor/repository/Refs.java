package dev.plinth.supervisor.repository;

import dev.plinth.profiles.OsText;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads refs from their files, and through git only where they are kept in a reftable. */
record Refs(Repository repository) {
  private static final int MAX_SMALL_FILE_BYTES = 64 << 10;
  private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-f]{40,64}");

  /** The ref that a symbolic one names. */
  @Nullable String target(String name) {
    return inTable()
        ? ReadOnlyGit.line(repository.root(), "symbolic-ref", "-q", name)
        : after("ref: ", read(fileOf(name)));
  }

  @Nullable String id(String name) {
    if (inTable()) {
      return ReadOnlyGit.line(repository.root(), "rev-parse", "-q", "--verify", name);
    }
    String loose = read(fileOf(name));
    String target = after("ref: ", loose);
    if (target != null) {
      loose = read(fileOf(target));
    }
    if (loose != null) {
      return OBJECT_ID.matcher(loose).matches() ? loose : null;
    }
    String packed = target == null ? name : target;
    return packed(packed).get(packed);
  }

  Map<String, String> under(String prefix) {
    if (inTable()) {
      String listed = ReadOnlyGit.line(repository.root(), "show-ref");
      return parse(listed == null ? Stream.empty() : listed.lines(), prefix);
    }
    Map<String, String> refs = packed(prefix);
    Path top = fileOf(prefix);
    try (Stream<Path> files = Files.walk(top)) {
      for (Path file : files.toList()) {
        String id = read(file);
        if (id != null && OBJECT_ID.matcher(id).matches() && !file.toString().endsWith(".lock")) {
          refs.put(prefix + OsText.of(top.relativize(file)).replace(File.separatorChar, '/'), id);
        }
      }
    } catch (IOException | UncheckedIOException e) {
      // There are no loose refs.
    }
    return refs;
  }

  /** The stripped start of a regular file, or null. */
  static @Nullable String read(Path file) {
    if (!Files.isRegularFile(file)) {
      return null;
    }
    try (InputStream content = Files.newInputStream(file)) {
      return OsText.decode(content.readNBytes(MAX_SMALL_FILE_BYTES)).strip();
    } catch (IOException e) {
      return null;
    }
  }

  static @Nullable String after(String prefix, @Nullable String text) {
    return text != null && text.startsWith(prefix) ? text.substring(prefix.length()) : null;
  }

  private Map<String, String> packed(String prefix) {
    Path file = repository.commonDirectory().resolve("packed-refs");
    try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
      return parse(
          lines.map(line -> OsText.decode(line.getBytes(StandardCharsets.ISO_8859_1))), prefix);
    } catch (IOException | UncheckedIOException e) {
      return new TreeMap<>();
    }
  }

  private static Map<String, String> parse(Stream<String> lines, String prefix) {
    Map<String, String> refs = new TreeMap<>();
    lines.forEach(
        line -> {
          int space = line.indexOf(' ');
          if (space > 1 && line.startsWith(prefix, space + 1)) {
            refs.put(line.substring(space + 1), line.substring(0, space));
          }
        });
    return refs;
  }

  private Path fileOf(String name) {
    Path home = name.startsWith("refs/") ? repository.commonDirectory() : repository.gitDirectory();
    return home.resolve(OsText.path(name));
  }

  private boolean inTable() {
    return Files.isDirectory(repository.commonDirectory().resolve("reftable"));
  }
}
