package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.secrets.DiffMask;
import dev.plinth.supervisor.base.Diff;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.Palette.Ink;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.undo.journal.Journal;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.journal.NetChanges;
import dev.plinth.supervisor.features.undo.journal.NetChanges.Entry;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows what commands changed, a file at a time in the order of their names. */
public final class ChangeReport {
  private static final int MAX_LINES = 2_000;
  private static final int MAX_COLUMNS = 1_000;

  /**
   * One thing that changed.
   *
   * @param old what it held; null if it is new or only moved
   * @param now its entry; null if it was deleted
   */
  private record Item(
      String verb, String path, JournalStep.@Nullable Kept old, @Nullable Entry now) {}

  private final JournalHeader header;
  private final NetChanges changes;
  private final UndoPlan plan;
  private final Versions versions;
  private final DataLossCheck lossCheck;
  private final FileRules rules;
  private final Palette palette;

  /** {@code rules} say which files are secrets, whose content is not shown. */
  public ChangeReport(Nest nest, Selection selection, FileRules rules, Palette palette) {
    header = selection.header();
    changes = selection.narrow(NetChanges.of(selection.journals()));
    plan = new UndoPlan(changes);
    versions = new Versions(selection, changes);
    lossCheck = new DataLossCheck(nest, selection.workspace());
    this.rules = rules;
    this.palette = palette;
  }

  /** Passes on lines that are safe to show. */
  public void write(boolean withContent, Consumer<String> lines) {
    for (Item item : items()) {
      lines.accept(headline(item));
      if (withContent) {
        content(item).forEach(lines);
      }
    }
    for (String output : changes.skipped()) {
      lines.accept(note("changed  " + header.show(output) + " (build output, not kept)"));
    }
    if (!changes.isWhole()) {
      lines.accept(note("The command is still running or was cut off, so there may be more."));
    }
  }

  private List<Item> items() {
    List<Item> items = new ArrayList<>();
    Set<Entry> replaced = new HashSet<>();
    for (PathTree.Found<Entry> found : plan.present()) {
      String path = found.path();
      Entry entry = found.value();
      Entry predecessor = plan.predecessorOf(path, entry);
      if (predecessor != null) {
        replaced.add(predecessor);
        items.add(new Item("modified", path, predecessor.kept(), entry));
      } else if (!entry.isMade()) {
        boolean moved = changes.isDisplaced(path, entry) && !entry.origin().equals(path);
        items.add(new Item(moved ? "renamed" : "modified", path, entry.kept(), entry));
      } else if (!isInNewOutput(path)) {
        items.add(new Item("added", path, null, entry));
      }
    }
    changes.gone().stream()
        .filter(entry -> !replaced.contains(entry))
        .forEach(entry -> items.add(new Item("deleted", entry.origin(), entry.kept(), null)));
    items.sort(Comparator.comparing(Item::path));
    return items;
  }

  private boolean isInNewOutput(String path) {
    String root = lossCheck.outputRootOf(path);
    return root != null && !root.equals(path) && changes.at(root) != null;
  }

  private String headline(Item item) {
    Entry entry = item.now();
    JournalStep.Kept old = item.old();
    JournalStep.Sealed left = entry == null ? null : entry.left();
    int mode = left != null ? left.mode() : old != null ? old.stat().mode() : 0;
    String name = header.show(item.path()) + (FileStat.isDirectory(mode) ? "/" : "");
    if (entry != null && item.verb().equals("renamed")) {
      name = header.show(entry.origin()) + " -> " + name;
    }
    if (old != null && left != null && left.mode() != 0 && left.mode() != old.stat().mode()) {
      name += String.format(" (mode %06o -> %06o)", old.stat().mode(), left.mode());
    }
    if (old != null && old.isLost()) {
      name += " (not kept: " + SafeText.line(old.loss()) + ")";
    }
    return palette.paint(Ink.BOLD, String.format("%-8s %s", item.verb(), name));
  }

  private List<String> content(Item item) {
    JournalStep.Kept old = item.old();
    Entry entry = item.now();
    if ((entry != null && entry.isIntact()) || (old != null && old.isLost())) {
      return List.of();
    }
    if (isSecret(item.path()) || (old != null && isSecret(old.path()))) {
      return List.of(note("a secret: its content is not shown"));
    }
    try {
      List<String> lines = new ArrayList<>();
      byte[] after = entry == null ? new byte[0] : contentLeft(item.path(), entry, lines);
      byte[] before = old == null ? new byte[0] : contentOf(old);
      // A file that was renamed still holds what its old name says.
      DiffMask mask = maskOf(old == null ? item.path() : old.path());
      lines.addAll(
          new Diff(palette, MAX_LINES, MAX_COLUMNS)
              .lines(item.path(), masked(before, mask), masked(after, mask)));
      return lines;
    } catch (IOException e) {
      return List.of(note("not shown: " + SafeText.line(String.valueOf(e.getMessage()))));
    }
  }

  private boolean isSecret(String path) {
    return rules.judgeRead(path) != null || maskOf(path).coversAll();
  }

  private static DiffMask maskOf(String path) {
    return new DiffMask(path.substring(path.lastIndexOf('/') + 1));
  }

  private static byte[] masked(byte[] content, DiffMask mask) {
    return OsText.encode(mask.apply(OsText.decode(content)));
  }

  private byte[] contentLeft(String path, Entry entry, List<String> notes) throws IOException {
    JournalStep.Sealed left = entry.left();
    if (left != null && FileStat.isDirectory(left.mode())) {
      return new byte[0];
    }
    FileStat now = FileStat.of(path);
    if (left != null && (now == null || now.version() != left.version())) {
      JournalStep.Kept later = versions.contentOf(left);
      if (later != null) {
        return contentOf(later);
      }
      notes.add(note("changed again since; this compares with what it holds now"));
    }
    Path file = OsText.path(path);
    Path parent = Objects.requireNonNull(file.getParent());
    if (now == null || !parent.toRealPath().equals(parent)) {
      throw new IOException("it is no longer there");
    }
    if (!now.isFile()) {
      return now.isLink() ? linkText(OsText.of(Files.readSymbolicLink(file))) : new byte[0];
    }
    requireSmall(now);
    try (InputStream content = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      return content.readNBytes(Diff.MAX_BYTES);
    }
  }

  private static byte[] contentOf(JournalStep.Kept kept) throws IOException {
    if (!kept.stat().hasContent()) {
      return new byte[0];
    }
    requireSmall(kept.stat());
    byte[] content = Journal.contentOf(kept);
    return kept.stat().isLink() ? linkText(OsText.decode(content)) : content;
  }

  private static byte[] linkText(String target) {
    return OsText.encode("link to " + target + "\n");
  }

  private static void requireSmall(FileStat file) throws IOException {
    if (file.size() > Diff.MAX_BYTES) {
      throw new IOException("it is larger than " + (Diff.MAX_BYTES >> 20) + " MiB");
    }
  }

  private String note(String text) {
    return palette.paint(Ink.DIM, text);
  }
}
