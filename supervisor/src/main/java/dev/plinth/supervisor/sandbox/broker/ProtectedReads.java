package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.FilteredFiles;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.GitDataWrites;
import dev.plinth.profiles.paths.Subtrees;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The paths that a command must not read as they are, whether or not they exist yet: the hidden
 * ones and the filtered ones. It looks at no file to tell, so it holds for as long as the rules do.
 */
public final class ProtectedReads {
  private static final int MAX_FILTERED_BYTES = 16 << 20;

  /** Too large and too busy to be handled entry by entry for the sake of a path that is absent. */
  public static final Set<String> SYSTEM_FOLDERS = Set.of("/", "/etc", "/run", "/var", "/var/run");

  /** The random names that sed, Python, Rust and GLib give a file that they are still writing. */
  private static final Pattern TEMPORARY_NAME =
      Pattern.compile("sed\\w{6}|\\.?tmp\\w{6,}|\\.goutputstream-\\w+");

  @SuppressWarnings("ArrayRecordComponent")
  private record Filtered(byte[] original, byte[] clean) {}

  private final FilteredFiles filter;
  private final Map<String, String> substitutes;
  private final Set<String> hidden = new HashSet<>();
  private final Set<String> filtered = new HashSet<>();

  /** Settings without a secret so far, in places where the kernel allows every read. */
  private final Set<String> watched = new HashSet<>();

  private final Set<String> aroundKept = new HashSet<>();
  private final Set<String> filteredNames = new HashSet<>();

  /** Each folder on the way to a path, with the names in it that are hidden or filtered. */
  private final Map<String, Set<String>> folders = new HashMap<>();

  private final Map<String, Filtered> latest = new ConcurrentHashMap<>();
  private final List<String> parents;
  private boolean insideKept;

  /**
   * Sorts out a command's rules.
   *
   * @param kept trees that are open to the command as they are, even inside a hidden folder
   * @param visible whether a host path means the same file to the command
   */
  public ProtectedReads(FileRules rules, List<String> kept, Predicate<String> visible) {
    FileLayout layout = rules.layout();
    filter = rules.filtered();
    substitutes = layout.substitutes();
    Set<String> all = new HashSet<>(layout.hidden());
    all.addAll(substitutes.keySet());
    for (String path : all) {
      if (kept.contains(path) && !substitutes.containsKey(path)) {
        continue;
      }
      boolean inside = Subtrees.anyContains(kept, path);
      insideKept |= inside;
      if (!inside && kept.stream().anyMatch(tree -> Subtrees.contains(path, tree))) {
        aroundKept.add(path);
      } else if (substitutes.containsKey(path)) {
        add(path, filtered);
      } else if (visible.test(path) && !SYSTEM_FOLDERS.contains(Subtrees.parentOf(path))) {
        add(path, hidden);
      }
    }
    // With every secret lent there is nothing to filter. What a command may write is its own, and
    // git must find the files of a repository on one filesystem.
    for (String path : hidden.isEmpty() ? Set.<String>of() : filter.paths()) {
      if (!visible.test(path) || all.contains(path)) {
        continue;
      }
      if (!Subtrees.anyContains(kept, path)
          && !SYSTEM_FOLDERS.contains(Subtrees.parentOf(path))
          && !path.contains(".git/")) {
        add(path, filtered);
      } else if (!(rules.exception() instanceof GitDataWrites)
          && rules.judgeWrite(path, Act.MODIFY) != null) {
        // Gated git would commit the copy.
        watched.add(path);
      }
    }
    Stream.concat(filtered.stream(), watched.stream())
        .forEach(path -> filteredNames.add(nameOf(path)));
    parents =
        Stream.concat(hidden.stream(), filtered.stream())
            .map(Subtrees::parentOf)
            .distinct()
            .sorted()
            .toList();
  }

  /** The folders that directly hold a path. Sorted, so that each comes before those inside it. */
  public List<String> parents() {
    return parents;
  }

  public boolean isEmpty() {
    return folders.isEmpty();
  }

  /** Whether something hidden lies where the kernel must allow every read. */
  public boolean liesInKeptTree() {
    return insideKept;
  }

  public boolean isHidden(String path) {
    return hidden.contains(path);
  }

  public boolean isFiltered(String path) {
    return filtered.contains(path);
  }

  /**
   * Whether it is a hidden folder with a kept tree in it, which counts as neither hidden nor
   * filtered.
   */
  public boolean isAroundKept(String path) {
    return aroundKept.contains(path);
  }

  /** Whether one of the paths lies below this one. */
  public boolean isOnTheWay(String path) {
    return folders.containsKey(path);
  }

  /** Whether the same files are hidden and filtered, and the same text stands in for them. */
  public boolean hasSamePaths(ProtectedReads other) {
    return hidden.equals(other.hidden)
        && filtered.equals(other.filtered)
        && substitutes.equals(other.substitutes)
        && aroundKept.equals(other.aroundKept);
  }

  /**
   * Whether it is named as the file that a tool writes on its way to saving one of the paths, or as
   * the copy that an editor keeps: .gitconfig.lock, .netrc123, .netrc~, .credentials.swp, #.npmrc#.
   */
  public boolean isDraft(String path) {
    String name = nameOf(path);
    for (String known : folders.getOrDefault(Subtrees.parentOf(path), Set.of())) {
      int start =
          name.startsWith(known) ? 0 : name.startsWith(".") || name.startsWith("#") ? 1 : -1;
      int end = start + known.length();
      if (name.startsWith(known, start)
          && end < name.length()
          && ".~#_-0123456789".indexOf(name.charAt(end)) >= 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether a new file could be a protected one that is being saved under a random name. Such a
   * file lies in the same folder, and mkstemp makes it for its owner alone.
   */
  public boolean mayBeDraft(String path, Stat stat) {
    return stat.type() == Stat.S_IFREG
        && !folders.getOrDefault(Subtrees.parentOf(path), Set.of()).isEmpty()
        && ((stat.mode() & 077) == 0 || TEMPORARY_NAME.matcher(nameOf(path)).matches());
  }

  /** Whether the host has put a first secret in this regular file since the command started. */
  boolean hasGainedSecret(String path, Descriptor pinned) throws IOException {
    if (!watched.contains(path)) {
      return false;
    }
    Filtered now = filter(path, pinned);
    return !Arrays.equals(now.original(), now.clean());
  }

  /** What a filtered file holds now, without its secrets. The descriptor pins a regular file. */
  public byte[] contentOf(String path, Descriptor pinned) throws IOException {
    return filter(path, pinned).clean();
  }

  private Filtered filter(String path, Descriptor pinned) throws IOException {
    byte[] original;
    try (InputStream in = Proc.reopen(pinned, Fcntl.O_RDONLY | Fcntl.O_NONBLOCK).input()) {
      original = in.readNBytes(MAX_FILTERED_BYTES + 1);
    }
    if (original.length > MAX_FILTERED_BYTES) {
      throw new ErrnoException("filter " + path, Errno.EFBIG);
    }
    Filtered known = latest.get(path);
    if (known == null || !Arrays.equals(known.original(), original)) {
      String text = OsText.decode(original);
      String clean =
          filter.paths().contains(path)
              ? filter.filter().withoutSecrets(path, text).orElse(text)
              : substitutes.getOrDefault(path, "");
      known = new Filtered(original, OsText.encode(clean));
      latest.put(path, known);
    }
    return known;
  }

  boolean endsInFilteredName(String spelling) {
    return filteredNames.contains(nameOf(spelling));
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private void add(String path, Set<String> kind) {
    kind.add(path);
    String folder = Subtrees.parentOf(path);
    folders.computeIfAbsent(folder, none -> new HashSet<>()).add(nameOf(path));
    while (!folder.equals("/") && !folders.containsKey(Subtrees.parentOf(folder))) {
      folder = Subtrees.parentOf(folder);
      folders.put(folder, new HashSet<>());
    }
  }
}
