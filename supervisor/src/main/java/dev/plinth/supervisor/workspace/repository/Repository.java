package dev.plinth.supervisor.workspace.repository;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A git working tree. Finding it and reading its branches start no process, unless it keeps its
 * refs in a reftable. A question about refs that cannot be answered throws {@link
 * UnreadableRepositoryException}. Content counts as restorable only if that is shown.
 *
 * @param root the top of the working tree
 * @param gitDirectory this working tree's own data: HEAD and the index
 * @param commonDirectory what linked worktrees share: refs, objects and config
 * @param git the program that reads it, or null for the one that {@link #readBy} named
 */
public record Repository(Path root, Path gitDirectory, Path commonDirectory, @Nullable Path git) {
  private static final String HEADS = "refs/heads/";
  private static final Pattern PARTIAL = Pattern.compile("(?im)^\\s*(promisor|partialclone)\\b");
  private static final int QUICK_HASH_BYTES = 1 << 20;

  public Repository(Path root, Path gitDirectory, Path commonDirectory) {
    this(root, gitDirectory, commonDirectory, null);
  }

  /**
   * Names a session's git, since the system's may be too old.
   *
   * @param controls whether the session's commands can change a file
   */
  public static void readBy(String session, Path workspace, Path git, Predicate<Path> controls) {
    SessionGits.note(session, workspace, git, controls);
  }

  /** The same repository, read by this git alone. */
  public Repository withGit(Path program) {
    return new Repository(root, gitDirectory, commonDirectory, program);
  }

  /** The innermost repository whose working tree holds the absolute path, which need not exist. */
  public static @Nullable Repository enclosing(Path path) {
    for (Path root = path; root != null; root = root.getParent()) {
      Path entry = root.resolve(".git");
      if (!Files.exists(entry)) {
        continue;
      }
      Path own = Files.isDirectory(entry) ? entry : follow(entry, "gitdir: ");
      if (own != null && Files.exists(own.resolve("HEAD"))) {
        Path common = follow(own.resolve("commondir"), "");
        return new Repository(root, own, common == null ? own : common);
      }
    }
    return null;
  }

  /** The branch's short name, also before its first commit. Null if HEAD is detached. */
  public @Nullable String currentBranch() {
    return Refs.after(HEADS, new Refs(this).target("HEAD"));
  }

  public boolean hasReftable() {
    return new Refs(this).inTable();
  }

  /** The remote's default branch as last fetched, or null if that is not known. */
  public @Nullable String defaultBranchOf(String remote) {
    String prefix = "refs/remotes/" + remote + "/";
    return Refs.after(prefix, new Refs(this).target(prefix + "HEAD"));
  }

  /** Whether a ref exists, given its full name. */
  public boolean hasRef(String name) {
    return idOf(name) != null;
  }

  /** The object id of HEAD or of a ref, given its full name. Null if there is none. */
  public @Nullable String idOf(String name) {
    return new Refs(this).id(name);
  }

  /** Object ids by full name, for the refs under a prefix such as {@code refs/heads/}. */
  public Map<String, String> refsUnder(String prefix) {
    return new Refs(this).under(prefix);
  }

  /** Whether the file or link is tracked and holds what the index holds. May start git. */
  public boolean canRestore(Path file) {
    return canRestore(file, file);
  }

  /** As {@link #canRestore(Path)}, for a file that has moved from the place where it is tracked. */
  public boolean canRestore(Path tracked, Path file) {
    return matches(Index.of(this), tracked, file, Long.MAX_VALUE);
  }

  /** Never waits for git or reads much, so false may also mean "not known yet". */
  public boolean isKnownToRestore(Path tracked, Path file) {
    Index index = Index.cached(this);
    return index != null && matches(index, tracked, file, QUICK_HASH_BYTES);
  }

  /** Whether the path is tracked and git has this content, now or from earlier. May start git. */
  public boolean holds(Path tracked, String blobId) {
    Index.Entry entry = Index.of(this).entry(nameOf(tracked));
    return entry != null
        && (entry.blob() == Index.prefix(blobId) || proof("cat-file", "-e", blobId) != null);
  }

  /** Whether one of the path's latest commits on this branch has this content. Starts git. */
  public boolean hasCommitted(Path tracked, String blobId) {
    return hasCommitted(tracked, blobId, "HEAD");
  }

  /** The same for the branch as it was at a commit. */
  public boolean hasCommitted(Path tracked, String blobId, String commit) {
    String pathspec = ":(literal)" + nameOf(tracked);
    String objects = proof("rev-list", "--objects", "-50", commit, "--", pathspec);
    return objects != null && objects.contains(blobId);
  }

  /** A file as a commit has it. */
  public record Version(String mode, String blob) {}

  /** Null if the commit has nothing at the path. Starts git. */
  public @Nullable Version versionIn(String commit, Path file) {
    String entry =
        Plumbing.read(
            this,
            "--no-replace-objects",
            "--literal-pathspecs",
            "ls-tree",
            commit,
            "--",
            nameOf(file));
    String[] fields = entry.split("\\s", 4);
    return entry.isEmpty() ? null : new Version(fields[0], fields[2]);
  }

  /** Null if it is larger than the limit. Starts git. */
  public byte @Nullable [] contentOf(String blob, int maxBytes) {
    if (Long.parseLong(Plumbing.read(this, "--no-replace-objects", "cat-file", "-s", blob).strip())
        > maxBytes) {
      return null;
    }
    return ReadOnlyGit.run(
        this, InputStream::readAllBytes, "--no-replace-objects", "cat-file", "blob", blob);
  }

  /** False only if neither the index nor HEAD has the file. Starts git. */
  public boolean mayTrack(Path file) {
    String head = idOf("HEAD");
    return !Plumbing.read(this, "--literal-pathspecs", "ls-files", "--", nameOf(file)).isEmpty()
        || (head != null && versionIn(head, file) != null);
  }

  /** The names in the index. Null if git cannot tell. Starts git. */
  public @Nullable List<String> trackedNames() {
    return names("ls-files", "-z");
  }

  /** The names at which the index differs from HEAD. Null if git cannot tell. Starts git. */
  public @Nullable List<String> stagedNames() {
    return names("diff-index", "--cached", "--name-only", "--no-renames", "-z", "HEAD", "--");
  }

  /** The files and whole folders that are not in the index. Null if git cannot tell. Starts git. */
  public @Nullable List<String> untrackedNames(boolean withIgnored) {
    String ignored = withIgnored ? "--others" : "--exclude-standard";
    return names("ls-files", "-z", "--others", "--directory", ignored);
  }

  /** Whether git fetches objects when it first needs them. */
  public boolean isPartialClone() {
    String text = Refs.read(commonDirectory.resolve("config"));
    return text != null && PARTIAL.matcher(text).find();
  }

  private @Nullable List<String> names(String... arguments) {
    try {
      String all = ReadOnlyGit.run(this, output -> OsText.decode(output.readAllBytes()), arguments);
      return all.isEmpty() ? List.of() : List.of(all.split("\0"));
    } catch (UnreadableRepositoryException e) {
      return null;
    }
  }

  /** The id that git gives the file's bytes, or a link's target, before any filter. */
  public String blobId(Path file) throws IOException {
    MessageDigest digest = newDigest();
    if (Files.isSymbolicLink(file)) {
      byte[] target = OsText.encode(OsText.of(Files.readSymbolicLink(file)));
      digest.update(OsText.encode("blob " + target.length + "\0"));
      digest.update(target);
    } else {
      digest.update(OsText.encode("blob " + Files.size(file) + "\0"));
      try (InputStream content = Files.newInputStream(file, NOFOLLOW_LINKS)) {
        byte[] buffer = new byte[8192];
        for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
          digest.update(buffer, 0, count);
        }
      }
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  /** The value of one of the settings that say how the repository is stored. */
  String extension(String name, String otherwise) {
    String text = Refs.read(commonDirectory.resolve("config"));
    return GitConfig.parse(text == null ? "" : text).entries().stream()
        .filter(entry -> entry.key().equals("extensions." + name))
        .map(GitConfig.Entry::value)
        .reduce(otherwise, (earlier, later) -> later);
  }

  /** For questions where no answer leaves a file counted as someone's work. */
  private @Nullable String proof(String... arguments) {
    try {
      return ReadOnlyGit.answer(this, arguments);
    } catch (UnreadableRepositoryException e) {
      return null;
    }
  }

  private boolean matches(Index index, Path tracked, Path file, long maxHashed) {
    Index.Entry entry = index.entry(nameOf(tracked));
    if (entry == null) {
      return false;
    }
    try {
      BasicFileAttributes now =
          Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
      return (now.isRegularFile() || now.isSymbolicLink())
          && (index.vouchesFor(entry, file, now)
              || (now.size() <= maxHashed && entry.blob() == Index.prefix(blobId(file))));
    } catch (IOException e) {
      return false;
    }
  }

  private String nameOf(Path file) {
    return OsText.of(root.relativize(file)).replace(File.separatorChar, '/');
  }

  private MessageDigest newDigest() throws IOException {
    try {
      boolean wide = extension("objectformat", "sha1").equals("sha256");
      return MessageDigest.getInstance(wide ? "SHA-256" : "SHA-1");
    } catch (UnreadableRepositoryException e) {
      throw new IOException(e.problem(), e);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has both", e);
    }
  }

  private static @Nullable Path follow(Path pointer, String prefix) {
    try {
      String target = Refs.after(prefix, Refs.read(pointer));
      return target == null ? null : pointer.resolveSibling(OsText.path(target)).toRealPath();
    } catch (IOException | InvalidPathException | UnreadableRepositoryException e) {
      return null;
    }
  }
}
