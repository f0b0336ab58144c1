package dev.plinth.supervisor.base.windows;

import dev.plinth.bridge.windows.FileNames;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds to a policy what only Windows can tell: a file's other names, and where Documents is. */
public final class WindowsFileRules implements FileRules {
  private static final Pattern PROFILE =
      Pattern.compile("(?is)(.*)\\\\(Windows)?PowerShell\\\\[^\\\\]*profile\\.ps1");

  private final FileRules rules;
  private final WindowsPaths paths;
  private final Supplier<String> documents;

  WindowsFileRules(FileRules rules, WindowsPaths paths, Supplier<String> documents) {
    this.rules = rules;
    this.paths = paths;
    this.documents = documents;
  }

  /** On any other system, the rules themselves. */
  public static FileRules around(FileRules rules) {
    return HostSystem.WINDOWS.isCurrent()
        ? new WindowsFileRules(rules, WindowsPaths.ofThisMachine(), FileNames::documents)
        : rules;
  }

  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    Denial denial = judgeName(path, act);
    // A file's other names may lie anywhere, as in a package store, but not on the floor.
    return denial != null || act == Act.REMOVE || act == Act.MOVE_AWAY
        ? denial
        : judgeOtherNames(path, Denial.Kind.WRITE, other -> judgeName(other, Act.MODIFY));
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    Denial denial = rules.judgeRead(path);
    return denial != null ? denial : judgeOtherNames(path, Denial.Kind.READ, rules::judgeRead);
  }

  @Override
  public @Nullable Denial judgeArrival(String source, String path, boolean link) {
    return rules.judgeArrival(source, path, link);
  }

  @Override
  public Zone zoneOf(String path) {
    return rules.zoneOf(path);
  }

  @Override
  public @Nullable Denial judgeTempWrite(String path, Act act) {
    return rules.judgeTempWrite(path, act);
  }

  @Override
  public @Nullable Denial judgeHardLinked(String path, long device, long inode) {
    return judgeWrite(path, Act.MODIFY);
  }

  @Override
  public FileLayout layout() {
    return rules.layout();
  }

  private @Nullable Denial judgeName(String path, Act act) {
    Matcher profile = PROFILE.matcher(path);
    if (profile.matches()
        && profile
            .group(1)
            .equalsIgnoreCase(paths.resolve(documents.get(), path).location().path())) {
      return new Denial(
          Denial.Kind.WRITE,
          path,
          "floor.startup",
          "it runs when PowerShell starts",
          "Show the person the lines to add.");
    }
    return rules.judgeWrite(path, act);
  }

  private @Nullable Denial judgeOtherNames(
      String path, Denial.Kind kind, Function<String, @Nullable Denial> judge) {
    try {
      for (String other :
          paths.resolve(path, path).exists() ? paths.hardLinks(path) : List.<String>of()) {
        Denial denial = judge.apply(other);
        if (denial != null && denial.rule().matches("floor\\..*|secret")) {
          return new Denial(
              kind,
              path,
              denial.rule(),
              "it is a hard link to " + other + ", and " + denial.reason(),
              denial.remedy());
        }
      }
      return null;
    } catch (IOException e) {
      return new Denial(
          kind,
          path,
          "floor.unresolved",
          "its other names cannot be listed",
          "Work on a copy of it.");
    }
  }
}
