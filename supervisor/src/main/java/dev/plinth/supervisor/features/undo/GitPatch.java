package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.secrets.DiffMask;
import dev.plinth.supervisor.base.Diff;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import dev.plinth.supervisor.workspace.history.GitChange;
import dev.plinth.supervisor.workspace.history.GitState;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.zip.DeflaterOutputStream;
import org.jspecify.annotations.Nullable;

/** What commands changed, as a patch in git's format. A rename is a deletion and an addition. */
public final class GitPatch {
  private static final String LINK = "120000";
  private static final int BINARY_LINE_BYTES = 52;
  private static final String BASE_85 =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

  /** A mode of null says that there is no file. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Blob(@Nullable String mode, byte[] bytes) {
    static final Blob NONE = new Blob(null, new byte[0]);
  }

  private final FilePairs files;
  private final FileRules rules;
  private final String top;
  private final String hash;

  /** {@code rules} say which files are secrets, which stay out of the patch. */
  public GitPatch(Nest nest, Selection selection, FileRules rules) {
    files = new FilePairs(nest, selection);
    this.rules = rules;
    // Git takes a patch's names from the top of the repository, wherever it is applied.
    Optional<GitChange> head = GitState.checkedOutAt(selection.workspace());
    top = head.map(GitChange::place).orElse(selection.header().workspace());
    hash =
        head.filter(at -> GitState.commitOf(at.after()).length() > 40).isPresent()
            ? "SHA-256"
            : "SHA-1";
  }

  /** Passes on the lines, which are not safe to show. Returns what is left out, and why. */
  public Map<String, String> write(Consumer<String> lines) {
    Map<String, String> missing = new TreeMap<>(files.unknown());
    files
        .byPath()
        .forEach(
            (path, pair) -> {
              try {
                write(path, pair, lines);
              } catch (IOException e) {
                missing.put(path, String.valueOf(e.getMessage()));
              }
            });
    return missing;
  }

  private void write(String path, FilePairs.Pair pair, Consumer<String> lines) throws IOException {
    if (!path.startsWith(top + "/")) {
      throw new IOException("it lies outside the workspace");
    }
    if (rules.judgeRead(path) != null || new DiffMask(PathTree.nameOf(path)).coversAll()) {
      throw new IOException("it is a secret");
    }
    String name = path.substring(top.length() + 1);
    Blob before = blobOf(pair.before());
    Blob after = blobOf(pair.after());
    if (pair.before() != null
        && pair.after() != null
        && LINK.equals(before.mode()) != LINK.equals(after.mode())) {
      write(name, before, Blob.NONE, lines);
      write(name, Blob.NONE, after, lines);
    } else {
      write(name, before, after, lines);
    }
  }

  private void write(String name, Blob before, Blob after, Consumer<String> lines) {
    boolean sameContent = Arrays.equals(before.bytes(), after.bytes());
    boolean sameMode = Objects.equals(before.mode(), after.mode());
    if (sameContent && sameMode) {
      return;
    }
    lines.accept("diff --git " + quote("a/" + name) + " " + quote("b/" + name));
    if (before.mode() == null) {
      lines.accept("new file mode " + after.mode());
    } else if (after.mode() == null) {
      lines.accept("deleted file mode " + before.mode());
    } else if (!sameMode) {
      lines.accept("old mode " + before.mode());
      lines.accept("new mode " + after.mode());
    }
    lines.accept(
        "index " + idOf(before) + ".." + idOf(after) + (sameMode ? " " + after.mode() : ""));
    if (sameContent) {
      return;
    }
    String old = OsText.decode(before.bytes());
    String fresh = OsText.decode(after.bytes());
    if (old.indexOf('\0') >= 0 || fresh.indexOf('\0') >= 0) {
      lines.accept("GIT binary patch");
      writeLiteral(after.bytes(), lines);
      writeLiteral(before.bytes(), lines);
      return;
    }
    lines.accept("--- " + (before.mode() == null ? "/dev/null" : quote("a/" + name)));
    lines.accept("+++ " + (after.mode() == null ? "/dev/null" : quote("b/" + name)));
    for (String line : Diff.hunks(old, fresh)) {
      if (line.startsWith("@@")) {
        lines.accept(line.replace("-1,0 ", "-0,0 ").replace("+1,0 ", "+0,0 "));
      } else if (line.endsWith("\n")) {
        lines.accept(line.substring(0, line.length() - 1));
      } else {
        lines.accept(line);
        lines.accept("\\ No newline at end of file");
      }
    }
  }

  private static void writeLiteral(byte[] content, Consumer<String> lines) {
    lines.accept("literal " + content.length);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(packed)) {
      out.write(content);
    } catch (IOException e) {
      throw new AssertionError("a buffer cannot fail", e);
    }
    byte[] bytes = packed.toByteArray();
    for (int start = 0; start < bytes.length; start += BINARY_LINE_BYTES) {
      int count = Math.min(BINARY_LINE_BYTES, bytes.length - start);
      StringBuilder line =
          new StringBuilder().append((char) (count <= 26 ? 'A' + count - 1 : 'a' + count - 27));
      ByteBuffer words =
          ByteBuffer.wrap(Arrays.copyOfRange(bytes, start, start + (count + 3) / 4 * 4));
      while (words.hasRemaining()) {
        long word = Integer.toUnsignedLong(words.getInt());
        for (long unit = 85 * 85 * 85 * 85; unit > 0; unit /= 85) {
          line.append(BASE_85.charAt((int) (word / unit % 85)));
        }
      }
      lines.accept(line.toString());
    }
    lines.accept("");
  }

  private static Blob blobOf(FilePairs.@Nullable Side side) throws IOException {
    if (side == null) {
      return Blob.NONE;
    }
    boolean link = (side.mode() & 0170000) == 0120000;
    return new Blob(
        link ? LINK : (side.mode() & 0100) != 0 ? "100755" : "100644", side.content().read());
  }

  private String idOf(Blob blob) {
    try {
      MessageDigest digest = MessageDigest.getInstance(hash);
      digest.update(OsText.encode("blob " + blob.bytes().length + "\0"));
      return blob.mode() == null
          ? "00".repeat(digest.getDigestLength())
          : HexFormat.of().formatHex(digest.digest(blob.bytes()));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has both", e);
    }
  }

  private static String quote(String name) {
    if (name.chars().allMatch(c -> c > ' ' && c < 0x7F && c != '"' && c != '\\')) {
      return name;
    }
    StringBuilder quoted = new StringBuilder("\"");
    for (byte part : OsText.encode(name)) {
      boolean plain = part >= ' ' && part < 0x7F && part != '"' && part != '\\';
      quoted.append(plain ? String.valueOf((char) part) : "\\%03o".formatted(part & 0xFF));
    }
    return quoted.append('"').toString();
  }
}
