package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.OsText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The folders that HEAD and the default branches have. Git is asked once for each commit, and a
 * failure throws {@link UnreadableRepositoryException}.
 */
public final class TrackedFolders {
  private static final int MAX_COMMITS = 16;
  private static final Map<List<Object>, Set<Path>> KNOWN = new ConcurrentHashMap<>();

  /** Where a symbolic link has been seen in a tracked folder's place. */
  private static final Set<Path> LINKS = ConcurrentHashMap.newKeySet();

  private final Path root;
  private final List<Set<Path>> byCommit;

  public TrackedFolders(Repository repository) {
    root = repository.root();
    List<String> refs = new ArrayList<>(List.of("HEAD", "refs/remotes/origin/HEAD"));
    DefaultBranches.USUAL.forEach(name -> refs.add("refs/heads/" + name));
    byCommit =
        refs.stream()
            .map(repository::idOf)
            .filter(Objects::nonNull)
            .distinct()
            .map(commit -> foldersIn(repository, commit))
            .toList();
  }

  public boolean contains(Path folder) {
    return byCommit.stream().anyMatch(folders -> folders.contains(folder));
  }

  /** The symbolic links that now stand in for some of them. */
  public List<Path> links() {
    return LINKS.stream().filter(at -> at.startsWith(root) && Files.isSymbolicLink(at)).toList();
  }

  /** Tells of a link that is about to take a tracked folder's place. */
  public static void expectLink(Path place) {
    LINKS.add(place);
  }

  private static Set<Path> foldersIn(Repository repository, String commit) {
    List<Object> key = List.of(repository.root(), commit);
    Set<Path> folders = KNOWN.get(key);
    if (folders != null) {
      return folders;
    }
    String listing =
        ReadOnlyGit.run(
            repository,
            output -> OsText.decode(output.readAllBytes()),
            "--no-replace-objects",
            "ls-tree",
            "-rdz",
            commit);
    folders = new HashSet<>();
    for (String entry : listing.split("\0", -1)) {
      if (entry.startsWith("040000 ")) {
        String name = entry.substring(entry.indexOf('\t') + 1);
        folders.add(repository.root().resolve(OsText.path(name)));
      }
    }
    folders.stream().filter(Files::isSymbolicLink).forEach(LINKS::add);
    if (KNOWN.size() >= MAX_COMMITS) {
      KNOWN.clear();
    }
    KNOWN.put(key, folders);
    return folders;
  }
}
