package dev.plinth.profiles.floor;

import dev.plinth.profiles.OsText;
import java.nio.file.Files;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What works for the tool that has met the floor of version control. */
final class VcsRemedies {
  private static final Pattern DATA =
      Pattern.compile("(?is)[/\\\\]\\.(git|hg|jj|svn|bzr|sl)(?:[/\\\\](.*))?$");

  private VcsRemedies() {}

  static String at(String path, String usual) {
    Matcher data = DATA.matcher(path);
    if (!data.find()) {
      return usual;
    }
    String inside = data.group(2);
    return switch (data.group(1).toLowerCase(Locale.ROOT)) {
      case "git" -> {
        if (inside == null && Files.notExists(OsText.path(path))) {
          yield "Make the repository with git init or git clone, and tell other tools not to, as in cargo new --vcs none.";
        }
        yield inside != null && inside.matches("(?s)(objects|refs|index|HEAD|packed-refs).*")
            ? "Only the git on PATH can change it, and no library such as libgit2 or JGit. Run git by name, or tell the tool to."
            : usual;
      }
      case "jj" ->
          "Read with jj --ignore-working-copy, which shows jj's last snapshot. Beside a .git, use git for the rest. Otherwise the person records your edits.";
      default ->
          "Commands that only read, such as "
              + data.group(1)
              + " status, diff and log, work. Edit the files, and the person commits them.";
    };
  }
}
