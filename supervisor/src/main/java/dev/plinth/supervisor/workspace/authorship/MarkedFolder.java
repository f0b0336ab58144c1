package dev.plinth.supervisor.workspace.authorship;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A folder with a tool's marker in it. The tool may have been run among someone's files, as by
 * {@code python -m venv .}, so the marker speaks only for what such a tool writes.
 */
final class MarkedFolder {
  private static final Pattern VENV_TOP =
      Pattern.compile(
          "bin|lib|lib64|include|share|etc|man|Scripts|Lib|Include|pyvenv\\.cfg|CACHEDIR\\.TAG"
              + "|\\.gitignore|\\.lock|\\.DS_Store|__pycache__");
  private static final Pattern VENV_CORE =
      Pattern.compile("(?s)pyvenv\\.cfg|(lib|lib64)/(python|pypy)\\d.*|Lib/site-packages(/.*)?");
  private static final Pattern OUTPUT_NAME =
      Pattern.compile(
          "(?<![a-z])(build|builddir|target|out|output|obj|cache|debug|release)(?![a-z])");
  private static final Pattern HEADER = Pattern.compile("(?s).*\\.(h|hh|hpp)");
  private static final Pattern SOURCE =
      Pattern.compile(
          "(?is)(?!install_manifest).*\\.(c|cc|cpp|cxx|h|hh|hpp|m|rs|go|java|kt|scala|cs|swift|zig|py"
              + "|ipynb|rb|php|pl|lua|r|js|jsx|ts|tsx|sh|sql|md|rst|tex|txt|csv)");

  private final String folder;
  private final boolean venv;
  private final boolean namedAsOutput;
  private final boolean mixed;

  MarkedFolder(String folder) {
    this.folder = folder;
    venv = Files.exists(OsText.path(folder + "/pyvenv.cfg"));
    namedAsOutput = OUTPUT_NAME.matcher(PathTree.nameOf(folder).toLowerCase(Locale.ROOT)).find();
    mixed = venv && hasChild(folder, name -> !VENV_TOP.matcher(name).matches());
  }

  /** Whether the path, which is the folder or lies in it, may be or hold someone's own file. */
  boolean mayBeSource(String path) {
    if (path.equals(folder) || (venv && path.equals(folder + "/lib"))) {
      return hasChild(path, name -> mayBeSource(path + "/" + name));
    }
    String below = path.substring(folder.length() + 1);
    List<String> names = List.of(below.split("/"));
    if (names.stream().anyMatch(BuildOutput::isToolsName)) {
      return false;
    }
    if (venv) {
      return mixed
          ? !VENV_CORE.matcher(below).matches()
          : !VENV_TOP.matcher(names.get(0)).matches()
              || (names.size() == 2 && below.startsWith("lib/") && SOURCE.matcher(below).matches());
    }
    if (namedAsOutput) {
      // Such a folder holds generated sources further down, and generated headers at its top.
      return names.size() == 1
          && SOURCE.matcher(below).matches()
          && !HEADER.matcher(below).matches();
    }
    return SOURCE.matcher(below).matches()
        || Files.isDirectory(OsText.path(path), LinkOption.NOFOLLOW_LINKS);
  }

  private static boolean hasChild(String folder, Predicate<String> test) {
    try (Stream<Path> children = Files.list(OsText.path(folder))) {
      return children.map(child -> OsText.of(child.getFileName())).anyMatch(test);
    } catch (IOException | UncheckedIOException e) {
      return Files.exists(OsText.path(folder));
    }
  }
}
