package dev.plinth.supervisor.features.undo.journal;

import static dev.plinth.supervisor.workspace.authorship.WorkspaceData.readText;
import static dev.plinth.supervisor.workspace.authorship.WorkspaceData.writeText;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.history.GitChange;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * A journal is its version, a header, and tagged steps. Content follows its step in place, or lies
 * in {@link Chunks}. Version 2 added the header's paths and the tags C, G, M, P and T, and no
 * longer writes S.
 */
final class JournalFormat {
  static final String SUFFIX = ".journal";

  private static final String MAGIC = "plinth journal";
  private static final int VERSION = 2;

  private JournalFormat() {}

  static void write(DataOutput out, JournalHeader header) throws IOException {
    out.writeUTF(MAGIC);
    out.writeInt(VERSION);
    writeText(out, header.id());
    writeText(out, header.session());
    writeText(out, header.time().toString());
    writeText(out, header.subject());
    writeText(out, header.workspace());
    writeText(out, String.join("\0", header.roots()));
    writeText(out, String.join("\0", header.undoes()));
    writeText(out, String.join("\0", header.paths()));
  }

  static JournalHeader readHeader(DataInput in, Path file) throws IOException {
    if (!in.readUTF().equals(MAGIC)) {
      throw new IOException("not a journal");
    }
    int version = in.readInt();
    if (version > VERSION) {
      throw new PlinthException(
          SafeText.line(OsText.of(file))
              + " has format "
              + version
              + ", and this Plinth reads up to "
              + VERSION
              + ". Use the newer Plinth that wrote it.");
    }
    return new JournalHeader(
        readText(in),
        readText(in),
        Instant.parse(readText(in)),
        readText(in),
        readText(in),
        readList(in),
        readList(in),
        version == 1 ? List.of() : readList(in));
  }

  static void write(DataOutput out, JournalStep step) throws IOException {
    if (step instanceof JournalStep.Made made) {
      begin(out, 'A', made.path());
    } else if (step instanceof JournalStep.Removed removed) {
      begin(out, 'D', removed.path());
    } else if (step instanceof JournalStep.Sealed sealed) {
      begin(out, 'T', sealed.path());
      out.writeInt(sealed.mode());
      out.writeLong(sealed.version());
      out.writeLong(sealed.changed());
      out.writeBoolean(sealed.rewritten());
      out.writeBoolean(sealed.open());
      out.writeLong(sealed.checksum());
    } else if (step instanceof JournalStep.Git git) {
      begin(out, 'G', git.change().place());
      writeText(out, git.change().name());
      writeText(out, git.change().before());
      writeText(out, git.change().after());
    } else if (step instanceof JournalStep.Moving moving) {
      begin(out, 'M', moving.path());
      writeText(out, moving.source());
    } else if (step instanceof JournalStep.Edited edited) {
      begin(out, 'P', edited.path());
    } else if (step instanceof JournalStep.Kept kept && !kept.chunks().isEmpty()) {
      begin(out, 'C', kept.path());
      kept.stat().writeTo(out);
      for (long id : kept.chunks()) {
        out.writeLong(id);
      }
    } else if (step instanceof JournalStep.Kept kept) {
      begin(out, 'K', kept.path());
      kept.stat().writeTo(out);
      writeText(out, kept.loss());
    } else if (step instanceof JournalStep.Moved moved) {
      begin(out, 'R', moved.path());
      writeText(out, moved.source());
    } else if (step instanceof JournalStep.Swapped swapped) {
      begin(out, 'X', swapped.path());
      writeText(out, swapped.source());
    } else if (step instanceof JournalStep.Skipped skipped) {
      begin(out, 'O', skipped.path());
    } else {
      begin(out, 'E', "");
    }
  }

  /** Leaves the input at a kept file's content, whose offset the caller supplies. */
  static JournalStep readStep(DataInput in, Path file, LongSupplier position) throws IOException {
    byte tag = in.readByte();
    String path = readText(in);
    return switch (tag) {
      case 'A' -> new JournalStep.Made(path);
      case 'D' -> new JournalStep.Removed(path);
      case 'S' -> new JournalStep.Sealed(path, in.readInt(), in.readLong());
      case 'T' ->
          new JournalStep.Sealed(
              path,
              in.readInt(),
              in.readLong(),
              in.readLong(),
              in.readBoolean(),
              in.readBoolean(),
              in.readLong());
      case 'G' ->
          new JournalStep.Git(new GitChange(path, readText(in), readText(in), readText(in)));
      case 'M' -> new JournalStep.Moving(readText(in), path);
      case 'P' -> new JournalStep.Edited(path);
      case 'C' -> {
        FileStat stat = FileStat.readFrom(in);
        List<Long> chunks = new ArrayList<>();
        for (long left = stat.size(); left > 0; left -= Chunks.BYTES) {
          chunks.add(in.readLong());
        }
        yield new JournalStep.Kept(path, stat, file, 0, "", chunks);
      }
      case 'K' -> {
        FileStat stat = FileStat.readFrom(in);
        String loss = readText(in);
        yield new JournalStep.Kept(path, stat, file, position.getAsLong(), loss, List.of());
      }
      case 'R' -> new JournalStep.Moved(readText(in), path);
      case 'X' -> new JournalStep.Swapped(readText(in), path);
      case 'O' -> new JournalStep.Skipped(path);
      case 'E' -> new JournalStep.Ended();
      default -> throw new IOException("unknown step");
    };
  }

  private static void begin(DataOutput out, char tag, String path) throws IOException {
    out.writeByte(tag);
    writeText(out, path);
  }

  private static List<String> readList(DataInput in) throws IOException {
    String joined = readText(in);
    return joined.isEmpty() ? List.of() : List.of(joined.split("\0"));
  }
}
