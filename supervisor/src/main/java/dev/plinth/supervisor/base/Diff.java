package dev.plinth.supervisor.base;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.patch.ChangeDelta;
import com.github.difflib.patch.Chunk;
import com.github.difflib.patch.Patch;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Palette.Ink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Renders the hunks of a unified diff as lines that are safe to show. Whatever a bound leaves out
 * is counted in its place.
 *
 * @param maxLines the most lines for one file
 * @param maxColumns the most characters of one line
 */
public record Diff(Palette palette, int maxLines, int maxColumns) {
  /** Larger content is only summed up. */
  public static final int MAX_BYTES = 4 << 20;

  private static final int CONTEXT = 3;

  /** The search grows with the square of the differences. Past this, all lines count as changed. */
  private static final long MAX_COMPARISONS = 5_000_000;

  /** The hunks between two contents of the named file. A missing file has empty content. */
  public List<String> lines(String name, byte[] before, byte[] after) {
    if (Arrays.equals(before, after)) {
      return List.of();
    }
    String sizes = ": " + before.length + " -> " + after.length + " bytes";
    if (before.length > MAX_BYTES || after.length > MAX_BYTES) {
      return List.of(palette.paint(Ink.DIM, "too large to compare" + sizes));
    }
    String oldText = OsText.decode(before);
    String newText = OsText.decode(after);
    if (oldText.indexOf('\0') >= 0 || newText.indexOf('\0') >= 0) {
      return List.of(palette.paint(Ink.DIM, "binary content" + sizes));
    }
    return render(hunks(oldText, newText), Highlighter.ofFile(name));
  }

  /** The hunks as they are, which is not safe to show. The texts' lines keep their ends. */
  public static List<String> hunks(String before, String after) {
    List<String> old = split(before);
    List<String> unified =
        UnifiedDiffUtils.generateUnifiedDiff("a", "b", old, compare(old, split(after)), CONTEXT);
    return unified.isEmpty() ? unified : unified.subList(2, unified.size());
  }

  /** Lines keep their ends, so that a change to only those shows. */
  private static List<String> split(String text) {
    return text.isEmpty() ? List.of() : Arrays.asList(text.split("(?<=\n)"));
  }

  private static Patch<String> compare(List<String> old, List<String> fresh) {
    long[] comparisons = {0};
    try {
      return DiffUtils.diff(
          old,
          fresh,
          (String left, String right) -> {
            if (++comparisons[0] > MAX_COMPARISONS) {
              throw new TooCostly();
            }
            return left.equals(right);
          });
    } catch (TooCostly e) {
      return replaceWhole(old, fresh);
    }
  }

  private static Patch<String> replaceWhole(List<String> old, List<String> fresh) {
    Patch<String> patch = new Patch<>();
    patch.addDelta(new ChangeDelta<>(new Chunk<>(0, old), new Chunk<>(0, fresh)));
    return patch;
  }

  private List<String> render(List<String> unified, Highlighter syntax) {
    List<String> shown = new ArrayList<>();
    for (String line : unified.subList(0, Math.min(maxLines, unified.size()))) {
      if (line.startsWith("@@")) {
        shown.add(palette.paint(Ink.CYAN, line));
        continue;
      }
      boolean ended = line.endsWith("\n");
      String sign = line.substring(0, 1);
      String text = visible(line.substring(1, line.length() - (ended ? 1 : 0)));
      Ink ink = sign.equals("+") ? Ink.GREEN : sign.equals("-") ? Ink.RED : null;
      shown.add(
          (ink == null ? sign : palette.paint(ink, sign)) + syntax.highlight(text, palette, ink));
      if (!ended) {
        shown.add(palette.paint(Ink.DIM, "\\ No newline at end of file"));
      }
    }
    if (unified.size() > maxLines) {
      shown.add(palette.paint(Ink.BOLD, "... " + (unified.size() - maxLines) + " more lines"));
    }
    return shown;
  }

  private String visible(String text) {
    int beyond = text.codePointCount(0, text.length()) - maxColumns;
    String kept = beyond > 0 ? text.substring(0, text.offsetByCodePoints(0, maxColumns)) : text;
    // Tabs stay: they only ever move right, and indented code is unreadable without them.
    return Arrays.stream(kept.split("\t", -1)).map(SafeText::line).collect(Collectors.joining("\t"))
        + (beyond > 0 ? " ... " + beyond + " more characters" : "");
  }

  private static final class TooCostly extends RuntimeException {
    private static final long serialVersionUID = 1;
  }
}
