package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.paths.GitConfig;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Which branches count as a repository's default. Git keeps no record, so this errs towards
 * counting one.
 */
public record DefaultBranches(Repository repository, List<GitConfig.Entry> config) {
  /** The names that count in any repository. */
  public static final Set<String> USUAL = Set.of("main", "master", "trunk");

  private static final String HEADS = "refs/heads/";

  /** The names of the remotes that the configuration gives a URL. */
  public static List<String> remotesIn(List<GitConfig.Entry> config) {
    return config.stream()
        .map(GitConfig.Entry::key)
        .filter(key -> key.matches("remote\\..+\\.url"))
        .map(key -> key.substring("remote.".length(), key.lastIndexOf('.')))
        .distinct()
        .toList();
  }

  /** The predicate tells the branches that Plinth made. */
  public boolean include(String branch, Predicate<String> made) {
    List<String> remotes = remotesIn(config);
    Set<String> names = new HashSet<>(USUAL);
    config.stream()
        .filter(entry -> entry.key().equals("init.defaultbranch"))
        .forEach(entry -> names.add(entry.value()));
    remotes.stream().map(repository::defaultBranchOf).filter(Objects::nonNull).forEach(names::add);
    if (names.contains(branch)) {
      return true;
    }
    if (made.test(branch) || names.stream().anyMatch(name -> exists(name, remotes))) {
      return false;
    }
    // With no branch of a usual name, it is the person's only one.
    return repository.refsUnder(HEADS).keySet().stream()
        .map(ref -> ref.substring(HEADS.length()))
        .allMatch(other -> other.equals(branch) || made.test(other));
  }

  private boolean exists(String branch, List<String> remotes) {
    return repository.hasRef(HEADS + branch)
        || remotes.stream().anyMatch(it -> repository.hasRef("refs/remotes/" + it + "/" + branch));
  }
}
