package dev.plinth.supervisor.workspace.history;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.repository.Plumbing;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a repository stands, by the names and values of {@link GitChange}. Remote-tracking refs are
 * left out, since they say how the remote stands. Reading it throws a {@link PlinthException}.
 */
public final class GitState {
  static final int ASSUME_UNCHANGED = 0x8000;
  static final int INTENT_TO_ADD = 0x20000000;
  static final int SKIP_WORKTREE = 0x40000000;

  private static final List<String> PSEUDO_REFS =
      List.of("CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD");
  private static final List<String> FILES =
      List.of(
          "MERGE_HEAD",
          "MERGE_MODE",
          "MERGE_MSG",
          "MERGE_AUTOSTASH",
          "SQUASH_MSG",
          "BISECT_START",
          "BISECT_LOG",
          "BISECT_TERMS",
          "BISECT_NAMES");
  private static final List<String> FOLDERS = List.of("rebase-merge", "rebase-apply", "sequencer");
  private static final int MAX_FILE_BYTES = 8 << 20;
  private static final int MAX_CACHED = 8;

  /** One entry, as {@code ls-files --stage --debug -z} prints it. */
  private static final Pattern INDEX_ENTRY =
      Pattern.compile(
          "\\G([^\t]+)\t([^\\x00]+)\\x00(?:  [^\n]*\n){4}  [^\n]*flags: (\\p{XDigit}+)\n");

  private static final Map<FileStat, SoftReference<Map<String, String>>> INDEXES =
      new ConcurrentHashMap<>();

  private final Repository repository;
  private final Map<String, String> values;

  /** Apart from the rest, since it is large and mostly stays the same. */
  private final Map<String, String> index;

  private GitState(Repository repository, Map<String, String> values, Map<String, String> index) {
    this.repository = repository;
    this.values = values;
    this.index = index;
  }

  /** Without {@code whole}, it has only the refs. */
  public static GitState of(Repository repository, boolean whole) {
    Map<String, String> values = new HashMap<>();
    for (String prefix : List.of(GitChange.HEADS, "refs/tags/", "refs/notes/")) {
      values.putAll(repository.refsUnder(prefix));
    }
    values.put(GitChange.HEAD, headOf(repository));
    if (repository.hasRef(GitChange.STASH)) {
      values.put(
          GitChange.STASH,
          Plumbing.read(
              repository,
              "log",
              "--walk-reflogs",
              "--no-show-signature",
              "--format=%H %gs",
              GitChange.STASH,
              "--"));
    }
    if (!whole) {
      return new GitState(repository, values, Map.of());
    }
    PSEUDO_REFS.forEach(
        name -> values.put(name, Objects.requireNonNullElse(repository.idOf(name), "")));
    readFiles(repository.gitDirectory(), values);
    return new GitState(repository, values, indexOf(repository));
  }

  /** What is checked out in the folder's repository, as a change that changes nothing. */
  public static Optional<GitChange> checkedOutAt(Path folder) {
    try {
      return Optional.ofNullable(Repository.enclosing(folder))
          .map(
              repository -> {
                String head = headOf(repository);
                return new GitChange(OsText.of(repository.root()), GitChange.HEAD, head, head);
              });
    } catch (PlinthException unreadable) {
      return Optional.empty();
    }
  }

  /** The commit in a value of HEAD. Empty before a branch's first commit. */
  public static String commitOf(String head) {
    return head.substring(0, head.indexOf(' '));
  }

  /** The branch's full name in a value of HEAD, or the commit if HEAD is detached. */
  public static String checkedOut(String head) {
    return head.endsWith(" ") ? commitOf(head) : head.substring(head.indexOf(' ') + 1);
  }

  public String head() {
    return valueOf(GitChange.HEAD);
  }

  public List<GitChange> since(GitState earlier) {
    List<GitChange> changes = new ArrayList<>();
    compare(earlier.values, values, changes);
    compare(earlier.index, index, changes);
    return changes;
  }

  public GitState with(List<GitChange> changes) {
    GitState next = new GitState(repository, new HashMap<>(values), new HashMap<>(index));
    changes.forEach(change -> next.tableOf(change.name()).put(change.name(), change.after()));
    return next;
  }

  /** The repository whose working tree starts at just this path, with no link on the way. */
  public static @Nullable Repository worktreeAt(String place) {
    Path root = OsText.path(place);
    Repository found = Repository.enclosing(root);
    return found != null && found.root().equals(root) && LinkResolver.resolve(root).equals(root)
        ? found
        : null;
  }

  /** Null if it is gone. */
  static @Nullable Repository repositoryOf(GitChange change) {
    Path data = OsText.path(change.place());
    if (!change.isShared()) {
      return worktreeAt(change.place());
    }
    return Files.exists(data.resolve("HEAD")) ? new Repository(data, data, data) : null;
  }

  String valueOf(String name) {
    return tableOf(name).getOrDefault(name, "");
  }

  static String headOf(Repository repository) {
    String branch = repository.currentBranch();
    return Objects.requireNonNullElse(repository.idOf("HEAD"), "")
        + " "
        + (branch == null ? "" : GitChange.HEADS + branch);
  }

  private Map<String, String> tableOf(String name) {
    return name.startsWith(GitChange.INDEX) ? index : values;
  }

  private void compare(Map<String, String> old, Map<String, String> now, List<GitChange> changes) {
    Stream.concat(
            old.keySet().stream(), now.keySet().stream().filter(name -> !old.containsKey(name)))
        .filter(name -> !old.getOrDefault(name, "").equals(now.getOrDefault(name, "")))
        .sorted()
        .forEach(
            name -> {
              Path place =
                  GitChange.isShared(name) ? repository.commonDirectory() : repository.root();
              changes.add(
                  new GitChange(
                      OsText.of(place),
                      name,
                      old.getOrDefault(name, ""),
                      now.getOrDefault(name, "")));
            });
  }

  private static Map<String, String> indexOf(Repository repository) {
    String file = OsText.of(repository.gitDirectory()) + "/index";
    FileStat stat = FileStat.of(file);
    if (stat == null) {
      return Map.of();
    }
    SoftReference<Map<String, String>> cached = INDEXES.get(stat);
    Map<String, String> known = cached == null ? null : cached.get();
    if (known != null) {
      return known;
    }
    Map<String, String> entries = new HashMap<>();
    // Only --debug tells a file that is to be added from an empty one.
    String listing = Plumbing.read(repository, "ls-files", "--stage", "--debug", "-z");
    int end = 0;
    for (Matcher entry = INDEX_ENTRY.matcher(listing); entry.find(); end = entry.end()) {
      long flags =
          Long.parseLong(entry.group(3), 16) & (ASSUME_UNCHANGED | INTENT_TO_ADD | SKIP_WORKTREE);
      entries.merge(
          GitChange.INDEX + entry.group(2), entry.group(1) + " " + flags + "\n", String::concat);
    }
    if (end != listing.length()) {
      throw new PlinthException("git lists " + file + " in a form that Plinth does not know.");
    }
    if (INDEXES.size() >= MAX_CACHED) {
      INDEXES.clear();
    }
    if (stat.equals(FileStat.of(file))) {
      INDEXES.put(stat, new SoftReference<>(entries));
    }
    return entries;
  }

  private static void readFiles(Path data, Map<String, String> values) {
    try {
      List<Path> files = new ArrayList<>(FILES.stream().map(data::resolve).toList());
      for (String folder : FOLDERS) {
        if (Files.isDirectory(data.resolve(folder), LinkOption.NOFOLLOW_LINKS)) {
          try (Stream<Path> inside = Files.list(data.resolve(folder))) {
            inside.forEach(files::add);
          }
        }
      }
      for (Path file : files) {
        if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
            && Files.size(file) <= MAX_FILE_BYTES) {
          values.put(
              GitChange.FILE + OsText.of(data.relativize(file)),
              "=" + OsText.decode(Files.readAllBytes(file)));
        }
      }
    } catch (IOException | UncheckedIOException e) {
      throw new PlinthException("cannot read " + OsText.of(data) + " (" + e + ").", e);
    }
  }
}
