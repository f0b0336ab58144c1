package dev.plinth.supervisor.agents.ring;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.agents.ring.AgentFolder.Treatment;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The private copy of one of an agent's folders. */
final class FolderCopy {
  /** The name in the person's folder under which the copies lie. */
  static final String COPIES = "plinth";

  private static final int MAX_COPIED_BYTES = 64 << 20;

  /** Other kinds of login make the agent fetch settings, read files or start programs. */
  private static final Set<String> PLAIN_LOGINS = Set.of("", "oauth", "api", "authorized_user");

  final AgentFolder folder;
  final Path real;

  /** What the agent's variable is set to. */
  final Path base;

  final Path copy;

  private final Path realBase;
  private final Map<String, byte[]> loginsAtStart = new HashMap<>();

  FolderCopy(AgentFolder folder, Path home, Map<String, String> environment, Path base) {
    this.folder = folder;
    this.base = base;
    realBase = folder.base(home, environment);
    real = folder.real(home, environment);
    copy = base.resolve(folder.name());
  }

  /** What lasts only for contained starts goes below {@code contained}. */
  void make(Path contained) throws IOException {
    Nest.createPrivate(copy);
    for (String name : folder.names(Treatment.CONTAINED_FOLDER)) {
      Path lasting = contained.resolve(name);
      // An earlier run could have left anything there, so no link is followed.
      if (!Files.isDirectory(lasting, NOFOLLOW_LINKS)) {
        Files.deleteIfExists(lasting);
        Nest.createPrivate(lasting);
      }
      Files.createSymbolicLink(copy.resolve(name), lasting);
    }
    for (String name : folder.names(Treatment.KEPT_FOLDER)) {
      Files.createSymbolicLink(copy.resolve(name), Nest.createPrivate(real.resolve(name)));
    }
    for (String name : folder.names(Treatment.KEPT_FILE)) {
      Files.createSymbolicLink(copy.resolve(name), real.resolve(name));
    }
    for (String name : folder.names(Treatment.COPIED_FOLDER)) {
      Path inner = Nest.createPrivate(copy.resolve(name));
      for (Path entry : entries(real.resolve(name))) {
        // Only here: an unreadable login must stop the start, or it could be replaced at exit.
        if (Files.isRegularFile(entry) && !Files.isReadable(entry)) {
          Files.createSymbolicLink(inner.resolve(entry.getFileName()), entry);
        } else {
          show(entry, inner);
        }
      }
    }
    for (Path entry : entries(real)) {
      if (!entry.endsWith(COPIES) && !is(Treatment.LEFT_OUT, entry)) {
        show(entry, copy);
      }
    }
    for (Path entry : folder.name().isEmpty() ? List.<Path>of() : entries(realBase)) {
      if (is(Treatment.BESIDE, entry) && !entry.endsWith(folder.name())) {
        Files.createSymbolicLink(base.resolve(entry.getFileName()), entry);
      }
    }
    for (String name : folder.names(Treatment.CHECKED_LOGIN)) {
      loginsAtStart.put(name, contentOf(copy.resolve(name)));
    }
  }

  /** The real files and folders that the agent may change. */
  Stream<Path> kept() {
    // Agents lock a file, or their whole folder, by making an entry beside it.
    Stream<Path> locks =
        Stream.concat(
                folder.names(Treatment.KEPT_FILE).stream().map(real::resolve), Stream.of(copy))
            .map(path -> OsText.path(OsText.of(path) + ".lock"));
    return Stream.of(paths(Treatment.KEPT_FOLDER), paths(Treatment.KEPT_FILE), locks)
        .flatMap(each -> each);
  }

  Stream<Path> closed() {
    return paths(Treatment.CLOSED);
  }

  /** Saves a login or a history that the agent has replaced. No process of the run may be left. */
  void writeBack() throws IOException {
    for (String name : folder.names(Treatment.KEPT_FILE)) {
      save(name, contentOf(copy.resolve(name)));
    }
    for (Map.Entry<String, byte[]> login : loginsAtStart.entrySet()) {
      byte[] now = contentOf(copy.resolve(login.getKey()));
      if (now.length > 0 && !Arrays.equals(now, login.getValue())) {
        requirePlain(login.getKey(), Json.parse(now), login.getValue());
        save(login.getKey(), now);
      }
    }
  }

  /** Removes all but the links to kept folders, through which transcripts name other files. */
  void empty() throws IOException {
    FileTrees.remove(base);
    Nest.createPrivate(copy);
    for (String name : folder.names(Treatment.KEPT_FOLDER)) {
      Files.createSymbolicLink(copy.resolve(name), real.resolve(name));
    }
  }

  /** A regular file's content; empty for anything else, such as a link that the agent made. */
  static byte[] contentOf(Path file) throws IOException {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return new byte[0];
    }
    try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
      byte[] content = in.readNBytes(MAX_COPIED_BYTES + 1);
      if (content.length > MAX_COPIED_BYTES) {
        throw new IOException(OsText.of(file) + " is larger than 64 MiB");
      }
      return content;
    }
  }

  /** Writes a file of the copy anew. Overwriting it or renaming over it would wait for the disk. */
  static void rewrite(Path file, byte[] content) throws IOException {
    Files.deleteIfExists(file);
    Files.write(file, content, StandardOpenOption.CREATE_NEW);
  }

  /** Puts a file's copy, or a link to anything else, into a folder that has no such entry yet. */
  static void show(Path entry, Path into) throws IOException {
    Path shown = into.resolve(entry.getFileName());
    if (Files.exists(shown, NOFOLLOW_LINKS)) {
      return;
    }
    try {
      if (Files.isRegularFile(entry) && Files.size(entry) <= MAX_COPIED_BYTES) {
        Files.copy(entry, shown, StandardCopyOption.COPY_ATTRIBUTES);
        // Dotfile managers leave settings read-only.
        var unused = shown.toFile().setWritable(true);
      } else if (Files.exists(entry)) {
        Files.createSymbolicLink(shown, entry);
      }
    } catch (NoSuchFileException e) {
      // Another run of the agent may have removed a draft of its own meanwhile.
      if (Files.exists(entry)) {
        throw e;
      }
    }
  }

  private static void requirePlain(String name, Json login, byte[] before) throws IOException {
    Map<String, Object> old = before.length == 0 ? Map.of() : Json.parse(before).fields();
    boolean plain = PLAIN_LOGINS.contains(login.text("type"));
    for (Map.Entry<String, Object> field : login.fields().entrySet()) {
      if (field.getValue() instanceof Json entry && !PLAIN_LOGINS.contains(entry.text("type"))) {
        plain &= entry.toString().equals(Objects.toString(old.get(field.getKey())));
      }
    }
    if (!plain) {
      throw new IOException("the new " + name + " holds a kind of login that can load code");
    }
  }

  private void save(String name, byte[] content) throws IOException {
    if (content.length > 0) {
      AtomicFile.replace(
          LinkResolver.resolve(real.resolve(name)), draft -> Files.write(draft, content));
    }
  }

  private Stream<Path> paths(Treatment treatment) {
    return folder.names(treatment).stream().map(name -> LinkResolver.resolve(real.resolve(name)));
  }

  private boolean is(Treatment treatment, Path entry) {
    String name = OsText.of(entry).substring(OsText.of(entry).lastIndexOf('/') + 1);
    return folder.names(treatment).stream().anyMatch(glob -> Glob.matches(glob, name));
  }

  private static List<Path> entries(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }
}
