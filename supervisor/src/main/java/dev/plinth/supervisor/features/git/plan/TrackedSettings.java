package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.floor.GitDataWrites.SettingsTrees;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.TrackedFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The agents' and editors' settings that come and go with a whole working tree. A command can
 * commit any settings that it likes, so this never holds for a tree that an agent would load them
 * from.
 */
public final class TrackedSettings {
  private TrackedSettings() {}

  /** Must be called before git starts. */
  public static SettingsTrees of(GitInvocation invocation, GitPlan plan) {
    AdmittedCall call = invocation.call().admitted();
    String name = plan.arguments.name();
    boolean removes = name.equals("worktree.remove");
    boolean makes = name.matches("clone|worktree\\.add|submodule\\.(add|update)");
    List<Path> trees = new ArrayList<>();
    for (Path tree : plan.trees) {
      // A submodule that is there already is updated like any other tree of Plinth's.
      boolean own = makes && (isEmpty(tree) ? !isProjectsPlace(tree) : isOwn(call, tree));
      if ((removes || own) && holdsNoAgent(call, tree)) {
        trees.add(tree);
      }
    }
    if (plan.ownTree && !removes) {
      trees.add(invocation.repository().root());
    }
    return new SettingsTrees(trees, removes);
  }

  /** Whether git may write the settings of the working tree that has this root. */
  public static boolean isOwn(AdmittedCall call, Path root) {
    return holdsNoAgent(call, root) && wasMade(root) && !isProjectsPlace(root);
  }

  /** Whether this is the root of a working tree that Plinth made where there was nothing. */
  public static boolean wasMade(Path root) {
    Repository repository = Files.exists(root.resolve(".git")) ? Repository.enclosing(root) : null;
    return repository != null
        && repository.root().equals(root)
        && OwnershipRecord.in(repository).tree();
  }

  /**
   * Whether people will start agents there: the repository around it has a folder there, or a link
   * in such a folder's place leads there.
   */
  public static boolean isProjectsPlace(Path folder) {
    Repository nearest = around(folder);
    try {
      for (Repository outer = nearest; outer != null; outer = around(outer.root())) {
        TrackedFolders tracked = new TrackedFolders(outer);
        if ((outer.equals(nearest) && tracked.contains(folder))
            || tracked.links().stream().anyMatch(link -> leadsTo(link, folder, tracked))) {
          return true;
        }
      }
      return false;
    } catch (PlinthException e) {
      return true;
    }
  }

  private static @Nullable Repository around(Path path) {
    Path parent = path.getParent();
    return parent == null ? null : Repository.enclosing(parent);
  }

  private static boolean leadsTo(Path link, Path folder, TrackedFolders tracked) {
    LinkResolver.Route route = LinkResolver.route(link);
    Path target = route.target();
    return Stream.of(route.links(), route.detours(), List.of(target))
            .flatMap(List::stream)
            .anyMatch(step -> step.startsWith(folder))
        || (folder.startsWith(target) && tracked.contains(link.resolve(target.relativize(folder))));
  }

  /** Whether the tree is neither the folder where an agent works or was started, nor above it. */
  public static boolean holdsNoAgent(AdmittedCall call, Path tree) {
    return Stream.concat(
            Stream.of(call.workspace(), LinkResolver.resolve(call.directory())),
            call.files().starts().stream().map(OsText::path))
        .noneMatch(folder -> folder.startsWith(tree));
  }

  public static boolean isEmpty(Path directory) {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.findAny().isEmpty();
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }
}
