package dev.plinth.supervisor.base.windows;

import dev.plinth.bridge.windows.FileNames;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.files.FileAliases;
import dev.plinth.profiles.files.FileRules;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What only Windows can tell: a file's other names, and where Documents is. */
public final class WindowsFileRules implements FileAliases {
  private static final Pattern PROFILE =
      Pattern.compile("(?is)(.*)\\\\(Windows)?PowerShell\\\\[^\\\\]*profile\\.ps1");

  private final WindowsPaths paths;
  private final Supplier<String> documents;

  WindowsFileRules(WindowsPaths paths, Supplier<String> documents) {
    this.paths = paths;
    this.documents = documents;
  }

  /** On any other system, the rules themselves. */
  public static FileRules around(FileRules rules) {
    return HostSystem.WINDOWS.isCurrent()
        ? rules.withAliases(
            new WindowsFileRules(WindowsPaths.ofThisMachine(), FileNames::documents))
        : rules;
  }

  @Override
  public List<String> otherNames(String path) throws IOException {
    return paths.resolve(path, path).exists() ? paths.hardLinks(path) : List.of();
  }

  @Override
  public boolean isPowerShellProfile(String path) {
    Matcher profile = PROFILE.matcher(path);
    return profile.matches()
        && profile
            .group(1)
            .equalsIgnoreCase(paths.resolve(documents.get(), path).location().path());
  }
}
