package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.supervisor.base.windows.PathSyntax;
import dev.plinth.supervisor.base.windows.ProgramSearch;
import dev.plinth.supervisor.base.windows.WindowsLocation;
import dev.plinth.supervisor.base.windows.WindowsPaths;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a statement runs.
 *
 * @param directories every folder that an earlier cd may have left it in
 * @param depth how many shells are around it
 */
record StatementContext(
    WindowsPaths paths,
    WindowsVariables variables,
    String workspace,
    List<String> directories,
    int depth) {
  /** Anything in a repository's config with which a read starts a program or a download. */
  private static final Pattern GIT_RUNS_CODE =
      Pattern.compile(
          "(?i)fsmonitor|textconv|external|command|filter|include|pager|hook|gpg|signature|pretty|promisor|partialclone|worktree|orderfile|mailmap|(attributes|excludes)file");

  StatementContext in(List<String> others) {
    return new StatementContext(paths, variables, workspace, others, depth);
  }

  StatementContext deeper() {
    return new StatementContext(paths, variables, workspace, directories, depth + 1);
  }

  /** The folder, if there is only one that it can be. */
  @Nullable Path directory() {
    return directories.size() == 1 ? Path.of(directories.get(0)) : null;
  }

  ProgramSearch search() {
    return new ProgramSearch(paths, variables, directories.get(0));
  }

  boolean inWorkspace(String absolute) {
    return PathSyntax.isWithin(paths.resolve(absolute, workspace).location().path(), workspace);
  }

  /** An empty folder passes for a file, which no caller minds. */
  boolean isFolder(String absolute) {
    return !paths.list(absolute, workspace).isEmpty();
  }

  boolean mayBeHere(String word) {
    return directories.stream()
        .anyMatch(folder -> new ProgramSearch(paths, variables, folder).mayBeHere(word));
  }

  /** Whether the word starts the installed program of its name, and none that the project holds. */
  boolean isInstalled(String word, boolean searchesHere) {
    List<String> endings = search().shellEndings();
    String program = search().find(word, endings);
    if (program == null || !program.matches("(?is)[a-z]:.*\\.(exe|com)") || inWorkspace(program)) {
      return false;
    }
    if (ProgramSearch.isPath(word)) {
      return PathSyntax.isAbsolute(word)
          && (PathSyntax.isWithin(
                  program, variables.windowsDirectory() + "\\System32\\WindowsPowerShell")
              || program.equalsIgnoreCase(search().find(PathSyntax.nameOf(program), endings)));
    }
    // A relative entry of PATH is searched from wherever the command is.
    boolean relative =
        !variables.list("PATH", "").stream()
            .allMatch(folder -> PathSyntax.isAbsolute(folder) || folder.startsWith("%"));
    return !((searchesHere || relative) && mayBeHere(word))
        && !(relative && directories.size() > 1);
  }

  /** Whether git would use a plain repository here, and so only read when it is asked to read. */
  boolean isPlainRepository() {
    if (directories.size() > 1) {
      return false;
    }
    for (String folder = directories.get(0);
        folder.length() > 2;
        folder = folder.substring(0, folder.lastIndexOf('\\'))) {
      if (has(folder + "\\.git")) {
        return Stream.of(
                    ".gitmodules",
                    ".git\\modules",
                    ".git\\commondir",
                    ".git\\objects\\info\\alternates",
                    ".git\\hooks\\post-index-change")
                .map((folder + '\\')::concat)
                .noneMatch(this::has)
            && has(folder + "\\.git\\HEAD")
            && isPlainConfig(folder + "\\.git\\config");
      }
      // A checked-out folder with a HEAD can be a bare repository, with a config of its own.
      if (has(folder + "\\HEAD")) {
        return false;
      }
    }
    return false;
  }

  private boolean isPlainConfig(String path) {
    WindowsPaths.Resolved config = paths.resolve(path, workspace);
    try {
      return config.exists()
          && Files.size(Path.of(config.location().path())) < 1 << 20
          && !GIT_RUNS_CODE
              .matcher(
                  Files.readString(Path.of(config.location().path()))
                      .replaceAll(
                          "(?m)^\\s*(\\[branch \"[^\"]*\"]|(url|merge) = [^\\\\\\r\\n]*)$", ""))
              .find();
    } catch (IOException e) {
      return false;
    }
  }

  private boolean has(String path) {
    WindowsPaths.Resolved resolved = paths.resolve(path, workspace);
    return resolved.exists() || !(resolved.location() instanceof WindowsLocation.Local);
  }
}
