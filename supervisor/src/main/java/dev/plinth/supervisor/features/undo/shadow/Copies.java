package dev.plinth.supervisor.features.undo.shadow;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.plinth.bridge.posix.Clones;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The shadow's content, in numbered files. Small files are packed together. A large one has a file
 * of its own, which is a clone where the filesystem can make one. A copy is trusted for days, so it
 * is synced before the index names it.
 */
final class Copies {
  static final int MAX_PACKED = 256 << 10;
  private static final int PACK_BYTES = 64 << 20;
  private static final String SUFFIX = ".copy";

  private final Path directory;
  private @Nullable FileChannel pack;
  private long packNumber;
  private long packed;

  Copies(Path directory) {
    this.directory = directory;
  }

  ShadowEntry.Copy pack(byte[] content) throws IOException {
    if (packed > PACK_BYTES) {
      finish();
    }
    if (pack == null) {
      packNumber = newNumber();
      pack = FileChannel.open(fileOf(packNumber), CREATE_NEW, WRITE);
    }
    ByteBuffer bytes = ByteBuffer.wrap(content);
    while (bytes.hasRemaining()) {
      pack.write(bytes, packed + bytes.position());
    }
    packed += content.length;
    return new ShadowEntry.Copy(packNumber, packed - content.length);
  }

  ShadowEntry.Copy copy(Descriptor source, long size) throws IOException {
    long number = newNumber();
    Path file = fileOf(number);
    try {
      boolean cloned = Clones.make(source, OsText.encode(OsText.of(file)));
      if (cloned) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      } else {
        Files.deleteIfExists(file);
        Files.createFile(file);
      }
      try (FileChannel target = FileChannel.open(file, WRITE)) {
        if (!cloned) {
          target.transferFrom(Channels.newChannel(source.input()), 0, size);
        }
        if (target.size() < size) {
          throw new IOException("it shrank while it was read");
        }
        target.force(false);
      }
      return new ShadowEntry.Copy(number, 0);
    } catch (IOException e) {
      Files.deleteIfExists(file);
      throw e;
    }
  }

  /** Ends the pack that is being written. */
  void finish() throws IOException {
    FileChannel open = pack;
    pack = null;
    packed = 0;
    if (open != null) {
      try (open) {
        open.force(false);
      }
    }
  }

  /** Other content may follow the {@code size} bytes. */
  InputStream open(ShadowEntry.Copy copy, long size) throws IOException {
    Path file = fileOf(copy.file());
    if (Files.size(file) < copy.offset() + size) {
      throw new EOFException("its copy is cut short");
    }
    InputStream content = Files.newInputStream(file);
    content.skipNBytes(copy.offset());
    return content;
  }

  /** The size of each file, by its number. */
  Map<Long, Long> sizes() {
    Map<Long, Long> sizes = new HashMap<>();
    for (String path : FileTrees.entriesOf(OsText.of(directory))) {
      String name = PathTree.nameOf(path);
      FileStat stat = name.matches("\\d{1,18}\\.copy") ? FileStat.of(path) : null;
      if (stat != null) {
        sizes.put(Long.valueOf(name.substring(0, name.length() - SUFFIX.length())), stat.size());
      }
    }
    return sizes;
  }

  void delete(long number) throws IOException {
    Files.deleteIfExists(fileOf(number));
  }

  /** Random, so that an entry whose copy has gone never finds another under its number. */
  private static long newNumber() {
    return ThreadLocalRandom.current().nextLong(1L << 59);
  }

  private Path fileOf(long number) {
    return directory.resolve(number + SUFFIX);
  }
}
