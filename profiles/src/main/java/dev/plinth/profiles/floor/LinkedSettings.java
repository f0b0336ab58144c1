package dev.plinth.profiles.floor;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds settings that the projects of a monorepo share through links, whose targets have ordinary
 * names. No command can make such a link, so the search is not repeated for each.
 */
final class LinkedSettings {
  /** As in {@code packages/app}. Deeper ones are found when an agent starts there. */
  private static final int MAX_DEPTH = 2;

  final List<Path> links = new ArrayList<>();

  /** The folders in which it found settings. */
  final Set<Path> projects = new LinkedHashSet<>();

  LinkedSettings(Path workspace) {
    search(workspace, 0);
  }

  private void search(Path folder, int depth) {
    for (Path entry :
        entriesOf(folder, depth < MAX_DEPTH ? any -> true : LinkedSettings::isNamed)) {
      String name = OsText.of(entry.getFileName());
      if (isNamed(entry)) {
        // Those at the root are on the floor by path.
        if (depth > 0) {
          projects.add(folder);
          collect(entry, name);
        }
      } else if (depth < MAX_DEPTH
          && !name.startsWith(".")
          && !ToolSettings.holdsPackages(List.of(name, "x"))
          && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
        search(entry, depth + 1);
      }
    }
  }

  private void collect(Path entry, String name) {
    boolean linked = Files.isSymbolicLink(entry);
    if (ToolSettings.isEditorFolder(name)) {
      ToolSettings.EDITOR_FILES.stream()
          .map(entry::resolveSibling)
          .filter(file -> file.startsWith(entry) && (linked || Files.isSymbolicLink(file)))
          .forEach(links::add);
    } else if (linked) {
      links.add(entry);
    } else {
      links.addAll(entriesOf(entry, Files::isSymbolicLink));
    }
  }

  private static boolean isNamed(Path entry) {
    String name = OsText.of(entry.getFileName());
    return ToolSettings.isSettings("", name) || ToolSettings.isEditorFolder(name);
  }

  private static Set<Path> entriesOf(Path folder, Predicate<Path> wanted) {
    return Files.isReadable(folder) ? FilesystemSnapshot.list(folder, wanted) : Set.of();
  }
}
