package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.ToolSettings;
import dev.plinth.supervisor.features.git.context.GitCall;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Git may write and remove settings in a working tree that Plinth made. So no folder may carry the
 * person's settings into such a tree, or carry settings to where the project has a folder.
 */
public final class SettingsMoves implements ChangeWatcher {
  /** Past this, it is quicker to ask git first whether the folder matters. */
  private static final int MAX_QUICK_ENTRIES = 2000;

  private static final int MAX_ENTRIES = 1_000_000;
  private static final int MAX_DEPARTED = 10_000;

  /** Settings that were moved away with their folder, and may come back to the same place. */
  private static final Set<String> DEPARTED = ConcurrentHashMap.newKeySet();

  private final GitCall call;
  private final Decoys decoys;

  public SettingsMoves(GitCall call, Decoys decoys) {
    this.call = call;
    this.decoys = decoys;
  }

  @Override
  public Review review(FileChange change) {
    String source = change.source();
    boolean exchange = change.kind() == FileChange.Kind.EXCHANGE;
    if (source == null || !(exchange || change.directory())) {
      return Review.PROCEED;
    }
    Path from = OsText.path(source);
    Path to = OsText.path(change.path());
    String reason = refusal(from, to);
    if (reason == null && exchange) {
      reason = refusal(to, from);
    }
    return reason == null
        ? Review.PROCEED
        : new Review.Refuse(
            new Denial(
                Denial.Kind.WRITE,
                change.path(),
                "floor.nest",
                reason,
                "Move the other files one by one, or ask the person to move the folder."));
  }

  @Override
  public void after(FileChange change) {
    if (change.source() != null) {
      decoys.forgetTreesIn(OsText.path(change.path()));
    }
  }

  private @Nullable String refusal(Path from, Path to) {
    if (!Files.isDirectory(from, LinkOption.NOFOLLOW_LINKS) || holdsPackages(to)) {
      return null;
    }
    List<Path> carried = guardedIn(from, MAX_QUICK_ENTRIES);
    if (carried != null && carried.isEmpty()) {
      return null;
    }
    Path tree = ownTreeAround(to);
    boolean enters = tree != null && !from.startsWith(tree);
    boolean replaces = !enters && TrackedSettings.isProjectsPlace(to);
    if (carried == null && (enters || replaces || TrackedSettings.isProjectsPlace(from))) {
      carried = guardedIn(from, MAX_ENTRIES);
    }
    if (carried == null) {
      return enters || replaces ? "the folder could not be searched for agents' settings" : null;
    }
    for (Path file : carried) {
      if (enters) {
        return "it would take " + OsText.of(file) + " into a repository that commands control";
      }
      if (replaces
          && isSetting(file)
          && !DEPARTED.contains(stamp(to.resolve(from.relativize(file)), file))) {
        return "it would put " + OsText.of(file) + " where the project has a folder of its own";
      }
    }
    // Only what leaves the project may return. A clone's settings must not earn that by moving.
    if (DEPARTED.size() < MAX_DEPARTED
        && ownTreeAround(from.resolve("file")) == null
        && TrackedSettings.isProjectsPlace(from)) {
      carried.forEach(file -> DEPARTED.add(stamp(file, file)));
    }
    return null;
  }

  private @Nullable Path ownTreeAround(Path path) {
    for (Path tree = path.getParent();
        tree != null && TrackedSettings.holdsNoAgent(call.admitted(), tree);
        tree = tree.getParent()) {
      if (decoys.wasRemoved(tree) || TrackedSettings.wasMade(tree)) {
        return tree;
      }
    }
    return null;
  }

  private boolean holdsPackages(Path folder) {
    Path workspace = call.admitted().workspace();
    List<String> names = new ArrayList<>();
    if (folder.startsWith(workspace)) {
      workspace.relativize(folder).forEach(name -> names.add(OsText.of(name)));
    }
    return ToolSettings.holdsPackages(names);
  }

  /** The settings and instruction files below a folder. Null if it cannot all be searched. */
  private @Nullable List<Path> guardedIn(Path folder, int maxEntries) {
    List<Path> found = new ArrayList<>();
    ArrayDeque<Path> pending = new ArrayDeque<>(List.of(folder));
    int seen = 0;
    while (!pending.isEmpty()) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(pending.removeFirst())) {
        for (Path entry : entries) {
          if (++seen > maxEntries) {
            return null;
          }
          if (isSetting(entry) || call.admitted().files().isRootInstructionFile(OsText.of(entry))) {
            found.add(entry);
          } else if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
              && !entry.endsWith(".git")
              && !holdsPackages(entry)) {
            pending.add(entry);
          }
        }
      } catch (IOException | DirectoryIteratorException e) {
        return null;
      }
    }
    return found;
  }

  private static boolean isSetting(Path entry) {
    return ToolSettings.isSettings(
        OsText.of(entry.resolveSibling("").getFileName()), OsText.of(entry.getFileName()));
  }

  private static String stamp(Path place, Path file) {
    try {
      BasicFileAttributes now =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return now.fileKey() + " " + now.lastModifiedTime() + " " + OsText.of(place);
    } catch (IOException e) {
      return UUID.randomUUID().toString();
    }
  }
}
