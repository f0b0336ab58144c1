package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.supervisor.session.SearchReach.Search;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the file patterns of agents' searches could select. ripgrep, git and the JavaScript
 * libraries each read a pattern in their own way, so whatever is in doubt counts as selected.
 */
final class SearchGlobs {
  private static final int MAX_EXPANSIONS = 256;
  private static final int MAX_LENGTH = 4096;
  private static final Pattern BRACES = Pattern.compile("\\{([^{}]*,[^{}]*)}");
  private static final Pattern SPECIAL = Pattern.compile("[*?\\[{(\\\\]");
  private static final Pattern IN_DOUBT = Pattern.compile("[\\[{(\\\\]|^[!:#]|\\.\\.");

  private SearchGlobs() {}

  /** A search of a folder's contents, limited to the filters if there are any. */
  static Search grep(Path folder, List<String> filters) {
    List<String> globs = new ArrayList<>();
    for (String filter : filters) {
      for (String glob : expand(filter)) {
        // Claude Code takes a list in one string.
        globs.add(glob);
        globs.addAll(List.of(glob.split("(?U)[\\s,]+", -1)));
      }
    }
    return new Search(
        folder,
        file -> globs.isEmpty() || globs.stream().anyMatch(glob -> maySelect(glob, folder, file)),
        globs.stream().anyMatch(glob -> maySelect(glob, folder, Path.of(".git"))),
        false);
  }

  /** The reading of every file that a path or pattern names, as searches of plain folders. */
  static List<Search> readMany(Path directory, String pattern) {
    List<Search> searches = new ArrayList<>();
    // Gemini reads a backslash as a separator, and tries the pattern as a plain name first.
    for (String glob : expand(pattern.replace('\\', '/'))) {
      searches.add(new Search(directory.resolve(OsText.path(glob)), file -> true, false, true));
      Matcher special = SPECIAL.matcher(glob);
      if (special.find()) {
        int cut = glob.lastIndexOf('/', special.start()) + 1;
        String rest = glob.substring(cut);
        if (List.of(rest.split("/", -1)).contains("..")) {
          throw HookPayload.malformed("a pattern has .. after a wildcard");
        }
        Path folder = directory.resolve(OsText.path(glob.substring(0, cut)));
        searches.add(new Search(folder, file -> maySelect(rest, folder, file), false, true));
      }
    }
    return searches;
  }

  private static boolean maySelect(String written, Path folder, Path file) {
    String glob = written.strip().toLowerCase(Locale.ROOT).replaceAll("^(\\./)+|/+$", "");
    if (glob.isEmpty() || glob.equals(".") || IN_DOUBT.matcher(glob).find()) {
      return !written.isEmpty();
    }
    String path = OsText.of(file).toLowerCase(Locale.ROOT);
    String whole = OsText.of(folder).toLowerCase(Locale.ROOT) + "/" + path + "/";
    String[] parts = glob.split("/", -1);
    for (int i = 0; i < parts.length - 1; i++) {
      boolean plain = !parts[i].equals(".") && !SPECIAL.matcher(parts[i]).find();
      if (plain && !parts[i].isEmpty() && !whole.contains("/" + parts[i] + "/")) {
        return false;
      }
    }
    // A pattern may name a folder above the file, and git's * crosses folders.
    String last = parts[parts.length - 1];
    return Glob.matchesName(glob, path)
        || Glob.matchesName(last, path)
        || List.of(path.split("/", -1)).stream().anyMatch(name -> Glob.matchesName(last, name));
  }

  private static List<String> expand(String pattern) {
    List<String> globs = new ArrayList<>();
    Deque<String> open = new ArrayDeque<>(List.of(pattern));
    while (!open.isEmpty()) {
      String glob = open.remove();
      if (glob.length() > MAX_LENGTH || globs.size() + open.size() > MAX_EXPANSIONS) {
        throw HookPayload.malformed("a file pattern is too long or has too many alternatives");
      }
      Matcher braces = BRACES.matcher(glob);
      if (braces.find()) {
        for (String choice : braces.group(1).split(",", -1)) {
          open.add(glob.substring(0, braces.start()) + choice + glob.substring(braces.end()));
        }
      } else {
        globs.add(glob);
      }
    }
    return globs;
  }
}
