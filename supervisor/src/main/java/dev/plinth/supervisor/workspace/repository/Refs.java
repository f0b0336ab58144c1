package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.OsText;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads refs from their files, and through git only where they are kept in a reftable. Null means
 * that there is no such ref. Any failure is an {@link UnreadableRepositoryException}.
 */
record Refs(Repository repository) {
  private static final int MAX_FILE_BYTES = 16 << 20;
  private static final int MAX_NAME_BYTES = 255;

  /** Git's own limit. */
  private static final int MAX_SYMBOLIC_DEPTH = 5;

  private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-fA-F]{40,64}");

  /** No ref has such a name, and as a path it could lead to another file. */
  private static final Pattern NO_NAME = Pattern.compile("\\.\\.|/\\.|\\.lock$|[\\x00- ~^:?*\\\\]");

  /** The ref that a symbolic one names. */
  @Nullable String target(String name) {
    return inTable() ? Reftable.of(repository).targets().get(name) : targetIn(loose(name));
  }

  @Nullable String id(String name) {
    return inTable() ? Reftable.of(repository).ids().get(name) : idInFiles(name);
  }

  Map<String, String> under(String prefix) {
    if (inTable()) {
      Map<String, String> refs = new TreeMap<>(Reftable.of(repository).ids());
      refs.keySet().removeIf(name -> !name.startsWith(prefix));
      return refs;
    }
    // Loose refs first: git packs a ref before it removes its file.
    Map<String, String> refs = looseUnder(prefix);
    packed(prefix).forEach(refs::putIfAbsent);
    return refs;
  }

  /** The stripped text of a regular file. Null if there is no such file. */
  static @Nullable String read(Path file) {
    try {
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        return null;
      }
      try (InputStream content = Files.newInputStream(file)) {
        byte[] bytes = content.readNBytes(MAX_FILE_BYTES + 1);
        if (bytes.length > MAX_FILE_BYTES) {
          throw new IOException("it is larger than " + (MAX_FILE_BYTES >> 20) + " MiB");
        }
        return OsText.decode(bytes).strip();
      }
    } catch (IOException e) {
      requireAbsent(file, e);
      return null;
    }
  }

  static @Nullable String after(String prefix, @Nullable String text) {
    return text != null && text.startsWith(prefix) ? text.substring(prefix.length()) : null;
  }

  /** Throws unless the failure shows that nothing is at the path. */
  private static void requireAbsent(Path file, IOException failure) {
    boolean absent = failure instanceof NoSuchFileException;
    for (Path at = file; !absent && at.getParent() != null; at = at.getParent()) {
      absent =
          Files.isRegularFile(at.getParent())
              || OsText.encode(OsText.of(at.getFileName())).length > MAX_NAME_BYTES;
    }
    if (!absent) {
      throw new UnreadableRepositoryException(
          "cannot read " + OsText.of(file) + " (" + failure + ")");
    }
  }

  private @Nullable String idInFiles(String start) {
    String name = start;
    for (int depth = 0; depth <= MAX_SYMBOLIC_DEPTH; depth++) {
      String text = loose(name);
      if (text == null) {
        return packed(name).get(name);
      }
      String target = targetIn(text);
      if (target == null) {
        String id = text.split("\\s", 2)[0];
        if (OBJECT_ID.matcher(id).matches()) {
          return id;
        }
        break;
      }
      name = target;
    }
    throw new UnreadableRepositoryException("the ref " + OsText.of(fileOf(name)) + " is damaged");
  }

  private static @Nullable String targetIn(@Nullable String text) {
    String target = after("ref:", text);
    return target == null ? null : target.strip();
  }

  private @Nullable String loose(String name) {
    if (NO_NAME.matcher(name).find()) {
      return null;
    }
    Path file = fileOf(name);
    try {
      // With core.preferSymlinkRefs, a symbolic ref is a link.
      String link = Files.isSymbolicLink(file) ? OsText.of(Files.readSymbolicLink(file)) : "";
      return link.startsWith("refs/") ? "ref: " + link : read(file);
    } catch (IOException e) {
      requireAbsent(file, e);
      return null;
    }
  }

  private Map<String, String> looseUnder(String prefix) {
    Map<String, String> refs = new TreeMap<>();
    Path top = fileOf(prefix);
    try {
      Files.walkFileTree(
          top,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              String name =
                  prefix + OsText.of(top.relativize(file)).replace(File.separatorChar, '/');
              String id = idInFiles(name);
              if (id != null) {
                refs.put(name, id);
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
              requireAbsent(file, e);
              return FileVisitResult.CONTINUE;
            }
          });
    } catch (IOException e) {
      throw new UnreadableRepositoryException("cannot list " + OsText.of(top) + " (" + e + ")");
    }
    return refs;
  }

  private Map<String, String> packed(String prefix) {
    Path file = repository.commonDirectory().resolve("packed-refs");
    Map<String, String> refs = new TreeMap<>();
    try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
      lines
          .filter(line -> !line.startsWith("#") && !line.startsWith("^"))
          .map(line -> OsText.decode(line.getBytes(StandardCharsets.ISO_8859_1)))
          .forEach(
              line -> {
                int space = line.indexOf(' ');
                if (space != 40 && space != 64) {
                  throw new UnreadableRepositoryException(OsText.of(file) + " is damaged");
                }
                if (line.startsWith(prefix, space + 1)) {
                  refs.put(line.substring(space + 1), line.substring(0, space));
                }
              });
    } catch (IOException e) {
      requireAbsent(file, e);
    } catch (UncheckedIOException e) {
      throw new UnreadableRepositoryException("cannot read " + OsText.of(file) + " (" + e + ")");
    }
    return refs;
  }

  private Path fileOf(String name) {
    Path home = name.startsWith("refs/") ? repository.commonDirectory() : repository.gitDirectory();
    return home.resolve(OsText.path(name));
  }

  /** Git leaves a file in the place of refs/heads where the refs are kept in another way. */
  boolean inTable() {
    return Files.isRegularFile(repository.commonDirectory().resolve("refs/heads"))
        || (Files.exists(repository.commonDirectory().resolve("reftable"))
            && !repository.extension("refstorage", "files").equals("files"));
  }
}
