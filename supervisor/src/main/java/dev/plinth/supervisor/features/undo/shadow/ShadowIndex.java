package dev.plinth.supervisor.features.undo.shadow;

import static dev.plinth.supervisor.workspace.authorship.WorkspaceData.readText;
import static dev.plinth.supervisor.workspace.authorship.WorkspaceData.writeText;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The shadow's entries by folder and name. Its file grows by what changes. Not thread-safe. */
final class ShadowIndex {
  private static final int SPARE_RECORDS = 1_000;

  private final Path file;
  private final Map<String, Map<String, ShadowEntry>> folders = new HashMap<>();
  private final Set<String> unsaved = new HashSet<>();

  /** The folders of output whose names were as known here when they had this stat. */
  final Map<String, FileStat> listed = new HashMap<>();

  private int size;
  private long records;
  private boolean appendable;
  private @Nullable FileStat saved;

  /** What is missing or cut short is read as far as it is whole. */
  ShadowIndex(Path file) {
    this.file = file;
    saved = FileStat.of(OsText.of(file));
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      for (int tag = in.read(); tag >= 0; tag = in.read()) {
        set(readText(in), read(tag, in));
        records++;
      }
      appendable = true;
    } catch (IOException e) {
      // The rest is copied anew.
    }
  }

  /** False once another supervisor has written the file. */
  boolean isCurrent() {
    return Objects.equals(saved, FileStat.of(OsText.of(file)));
  }

  Set<String> folders() {
    return folders.keySet();
  }

  Map<String, ShadowEntry> in(String folder) {
    return folders.getOrDefault(folder, Map.of());
  }

  @Nullable ShadowEntry at(String path) {
    return in(PathTree.parentOf(path)).get(PathTree.nameOf(path));
  }

  /** Null forgets the name. */
  void put(String path, @Nullable ShadowEntry entry) {
    if (!Objects.equals(set(path, entry), entry)) {
      unsaved.add(path);
    }
  }

  void save() throws IOException {
    if (appendable && records + unsaved.size() <= 2L * size + SPARE_RECORDS) {
      if (unsaved.isEmpty()) {
        return;
      }
      appendable = false;
      try (DataOutputStream out = open(file, StandardOpenOption.APPEND)) {
        for (String path : unsaved) {
          write(out, path, at(path));
        }
      }
      records += unsaved.size();
    } else {
      AtomicFile.replace(file, this::writeAll);
      records = size;
    }
    appendable = true;
    unsaved.clear();
    saved = FileStat.of(OsText.of(file));
  }

  private @Nullable ShadowEntry set(String path, @Nullable ShadowEntry entry) {
    String folder = PathTree.parentOf(path);
    Map<String, ShadowEntry> names = folders.computeIfAbsent(folder, any -> new HashMap<>(4));
    String name = PathTree.nameOf(path);
    ShadowEntry old = entry == null ? names.remove(name) : names.put(name, entry);
    size += (entry == null ? 0 : 1) - (old == null ? 0 : 1);
    if (entry == null) {
      listed.remove(path);
      listed.remove(folder);
    }
    if (names.isEmpty()) {
      folders.remove(folder);
    }
    return old;
  }

  private void writeAll(Path draft) throws IOException {
    try (DataOutputStream out = open(draft, StandardOpenOption.WRITE)) {
      for (String folder : folders()) {
        for (Map.Entry<String, ShadowEntry> named : in(folder).entrySet()) {
          write(out, folder + "/" + named.getKey(), named.getValue());
        }
      }
    }
  }

  private static DataOutputStream open(Path file, OpenOption how) throws IOException {
    return new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file, how)));
  }

  private static void write(DataOutputStream out, String path, @Nullable ShadowEntry entry)
      throws IOException {
    if (entry == null) {
      out.writeByte('R');
      writeText(out, path);
      return;
    }
    ShadowEntry.Content content = entry.content();
    if (content instanceof ShadowEntry.Copy copy) {
      begin(out, 'C', path, entry);
      out.writeLong(copy.file());
      out.writeLong(copy.offset());
    } else if (content instanceof ShadowEntry.Blob blob) {
      begin(out, 'B', path, entry);
      writeText(out, blob.store());
      writeText(out, blob.id());
    } else if (content instanceof ShadowEntry.Output output) {
      begin(out, 'O', path, entry);
      out.writeInt(output.rootLength());
    } else if (content instanceof ShadowEntry.Lost lost) {
      begin(out, 'L', path, entry);
      writeText(out, lost.why());
    } else {
      begin(out, 'U', path, entry);
      out.writeBoolean(((ShadowEntry.Unkept) content).wasWork());
    }
  }

  private static void begin(DataOutputStream out, char tag, String path, ShadowEntry entry)
      throws IOException {
    out.writeByte(tag);
    writeText(out, path);
    entry.stat().writeTo(out);
    out.writeBoolean(entry.work());
  }

  private static @Nullable ShadowEntry read(int tag, DataInputStream in) throws IOException {
    if (tag == 'R') {
      return null;
    }
    return new ShadowEntry(
        FileStat.readFrom(in),
        in.readBoolean(),
        switch (tag) {
          case 'C' -> new ShadowEntry.Copy(in.readLong(), in.readLong());
          case 'B' -> new ShadowEntry.Blob(readText(in).intern(), readText(in));
          case 'O' -> new ShadowEntry.Output(in.readInt());
          case 'L' -> new ShadowEntry.Lost(readText(in).intern());
          case 'U' -> new ShadowEntry.Unkept(in.readBoolean());
          default -> throw new IOException("unknown record");
        });
  }
}
