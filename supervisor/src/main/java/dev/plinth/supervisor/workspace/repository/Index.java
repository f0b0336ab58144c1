package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.OsText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A repository's tracked files, cached until the index file changes. */
final class Index {
  private static final int CACHED_REPOSITORIES = 16;
  private static final Map<Path, SoftReference<Index>> CACHE = new ConcurrentHashMap<>();
  private static final Index EMPTY = new Index(List.of(), Instant.EPOCH, Map.of());

  private static final Pattern MTIME = Pattern.compile("mtime: (\\d+):(\\d+)");
  private static final Pattern CTIME = Pattern.compile("ctime: (\\d+):(\\d+)");
  private static final boolean HAS_CTIME =
      FileSystems.getDefault().supportedFileAttributeViews().contains("unix");
  private static final Pattern SIZE = Pattern.compile("size: (\\d+)");
  private static final int DEBUG_LINES = 5;

  /**
   * A tracked file.
   *
   * @param blob the first 64 bits of its object id
   * @param modified the file's time in nanoseconds when git last found it unchanged
   * @param changed its change time then, which no program can set back
   */
  record Entry(long blob, long modified, long changed, long size) {}

  private final List<Object> version;
  private final Instant written;
  private final Map<String, Entry> entries;

  private Index(List<Object> version, Instant written, Map<String, Entry> entries) {
    this.version = version;
    this.written = written;
    this.entries = entries;
  }

  /** The index if no process is needed to know it. */
  static @Nullable Index cached(Repository repository) {
    BasicFileAttributes file = stat(repository);
    if (file == null) {
      return EMPTY;
    }
    SoftReference<Index> reference = CACHE.get(repository.gitDirectory());
    Index index = reference == null ? null : reference.get();
    return index != null && index.version.equals(versionOf(file)) ? index : null;
  }

  static Index of(Repository repository) {
    Index index = cached(repository);
    if (index != null) {
      return index;
    }
    BasicFileAttributes file = stat(repository);
    Map<String, Entry> entries;
    try {
      entries = ReadOnlyGit.run(repository, Index::parse, "ls-files", "-z", "--stage", "--debug");
    } catch (UnreadableRepositoryException e) {
      // Nothing can be shown to be restorable.
      return EMPTY;
    }
    if (file == null) {
      return EMPTY;
    }
    if (CACHE.size() >= CACHED_REPOSITORIES) {
      CACHE.clear();
    }
    index = new Index(versionOf(file), file.lastModifiedTime().toInstant(), entries);
    CACHE.put(repository.gitDirectory(), new SoftReference<>(index));
    return index;
  }

  @Nullable Entry entry(String name) {
    return entries.get(name);
  }

  /** Git's own shortcut, which also holds for files that a filter converts. */
  boolean vouchesFor(Entry entry, Path path, BasicFileAttributes file) throws IOException {
    FileTime modified = file.lastModifiedTime();
    return entry.size() == file.size()
        && entry.modified() == modified.to(TimeUnit.NANOSECONDS)
        && modified.toInstant().isBefore(written)
        && (!HAS_CTIME || entry.changed() == changeTimeOf(path));
  }

  private static long changeTimeOf(Path file) throws IOException {
    return ((FileTime) Files.getAttribute(file, "unix:ctime", LinkOption.NOFOLLOW_LINKS))
        .to(TimeUnit.NANOSECONDS);
  }

  private static long nanosecondsIn(Matcher time) {
    return Long.parseLong(time.group(1)) * 1_000_000_000 + Long.parseLong(time.group(2));
  }

  static long prefix(String objectId) {
    return HexFormat.fromHexDigitsToLong(objectId, 0, 16);
  }

  private static Map<String, Entry> parse(InputStream output) throws IOException {
    Map<String, Entry> entries = new HashMap<>();
    for (String head = until(output, 0, 1); !head.isEmpty(); head = until(output, 0, 1)) {
      String details = until(output, '\n', DEBUG_LINES);
      Matcher time = MTIME.matcher(details);
      Matcher size = SIZE.matcher(details);
      Matcher changed = CTIME.matcher(details);
      if (!time.find() || !changed.find() || !size.find()) {
        throw new IOException("git listed its index in an unknown form");
      }
      entries.put(
          head.substring(head.indexOf('\t') + 1),
          new Entry(
              prefix(head.substring(head.indexOf(' ') + 1)),
              nanosecondsIn(time),
              nanosecondsIn(changed),
              Long.parseLong(size.group(1))));
    }
    return entries;
  }

  static String until(InputStream input, int end, int times) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int seen = 0;
    for (int next = input.read(); next >= 0; next = input.read()) {
      if (next == end && ++seen == times) {
        break;
      }
      bytes.write(next);
    }
    return OsText.decode(bytes.toByteArray());
  }

  private static List<Object> versionOf(BasicFileAttributes file) {
    return Arrays.asList(file.fileKey(), file.lastModifiedTime(), file.size());
  }

  private static @Nullable BasicFileAttributes stat(Repository repository) {
    try {
      return Files.readAttributes(
          repository.gitDirectory().resolve("index"), BasicFileAttributes.class);
    } catch (IOException e) {
      return null;
    }
  }
}
