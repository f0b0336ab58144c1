package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.OsText;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The refs of a repository that keeps them in a reftable, as git lists them.
 *
 * @param version the names of the tables, which git changes with every update
 * @param targets what each symbolic ref names
 */
record Reftable(List<String> version, Map<String, String> ids, Map<String, String> targets) {
  private static final int MAX_CACHED = 16;
  private static final Map<Path, Reftable> CACHE = new ConcurrentHashMap<>();

  static Reftable of(Repository repository) {
    List<String> version =
        Arrays.asList(tablesIn(repository.commonDirectory()), tablesIn(repository.gitDirectory()));
    Reftable known = CACHE.get(repository.gitDirectory());
    if (known == null || !known.version.equals(version)) {
      known = read(repository, version);
      if (CACHE.size() >= MAX_CACHED) {
        CACHE.clear();
      }
      CACHE.put(repository.gitDirectory(), known);
    }
    return known;
  }

  private static Reftable read(Repository repository, List<String> version) {
    Map<String, String> ids = new HashMap<>();
    Map<String, String> targets = new HashMap<>();
    String listed =
        ReadOnlyGit.run(
            repository,
            output -> OsText.decode(output.readAllBytes()),
            "for-each-ref",
            "--include-root-refs",
            "--format=%(refname) %(objectname) %(symref)");
    for (String line : listed.lines().toList()) {
      String[] fields = line.split(" ", -1);
      ids.put(fields[0], fields[1]);
      if (!fields[2].isEmpty()) {
        targets.put(fields[0], fields[2]);
      }
    }
    // Git lists a damaged table as an empty one, but fails on this.
    String head = ReadOnlyGit.answer(repository, "symbolic-ref", "-q", "HEAD");
    if (head != null) {
      targets.put("HEAD", head);
    } else if (!ids.containsKey("HEAD")) {
      throw new UnreadableRepositoryException(
          "git finds no HEAD in " + OsText.of(repository.gitDirectory()));
    }
    return new Reftable(version, ids, targets);
  }

  private static @Nullable String tablesIn(Path directory) {
    return Refs.read(directory.resolve("reftable/tables.list"));
  }
}
