package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.floor.ConfigVetting;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What reaches gated git from the environment and from {@code -c}. All else is left behind. */
public final class GitVariables {
  /** Taken from the person's environment, never from the command's. */
  private static final Pattern PERSONS =
      Pattern.compile(
          "HOME|XDG_CONFIG_HOME|USER|LOGNAME|TMPDIR|(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)"
              + "|CURL_CA_BUNDLE|GIT_SSL_(CAINFO|CAPATH|NO_VERIFY)");

  private static final Pattern CONFIG_SOURCES =
      Pattern.compile("GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|(KEY|VALUE)_\\d+)");

  private static final String CONFIG_VALUE = "GIT_CONFIG_VALUE_";

  /** Only ever used as text. */
  private static final Pattern TEXT =
      Pattern.compile(
          "GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)|EMAIL|GIT_REFLOG_ACTION|GIT_MERGE_AUTOEDIT"
              + "|GIT_(LITERAL|GLOB|NOGLOB|ICASE)_PATHSPECS|GIT_NO_(REPLACE_OBJECTS|LAZY_FETCH)|GIT_LFS_SKIP_SMUDGE|COLUMNS|NO_COLOR");

  /** These name a file below a system directory, so they must not lead out of it. */
  private static final Pattern LOCALE = Pattern.compile("LANG|LANGUAGE|LC_[A-Z]+|TERM|TZ");

  private static final Pattern LOCAL_NAME = Pattern.compile("(?!.*\\.\\.)\\w[\\w.@:+,/-]*");

  /** The editors among these run as ordinary commands. */
  private static final Pattern FOR_ONE_COMMAND =
      Pattern.compile(
          "pager\\.[\\w.]+|core\\.(editor|pager|fsmonitor|usebuiltinfsmonitor)|sequence\\.editor"
              + "|(commit|tag)\\.gpgsign|init\\.defaultbranch|protocol\\.file\\.allow"
              + "|submodule\\.recurse|fetch\\.negotiationalgorithm|lfs\\.fetch(in|ex)clude");

  /**
   * What a careful tool, such as Claude Code, sets so that a repository starts no program. Gated
   * git starts none with its own rights anyway, so these are accepted and it never sees them.
   */
  private static final Pattern PRECAUTION =
      Pattern.compile(
          "core\\.hookspath=/dev/null|(core\\.askpass|fetch\\.bundleuri|mailmap\\.blob)="
              + "|(hook\\.[\\w-]+\\.enabled|log\\.showsignature|diff\\.autorefreshindex"
              + "|credential\\.interactive)=false|protocol\\.ext\\.allow=never"
              + "|alias\\.remote-[\\w/.]+=version|help\\.autocorrect=0|format\\.pretty=medium"
              + "|safe\\.barerepository=explicit|checkout\\.workers=\\d+"
              + "|core\\.alternaterefscommand="
              + Pattern.quote(
                  "f() { git --git-dir=\"$1\" for-each-ref --format='%(objectname)'; }; f"));

  private GitVariables() {}

  static Map<String, String> ofPerson(GitCall call) {
    Map<String, String> chosen = new HashMap<>();
    copy(call.launcher().environment(), PERSONS, chosen);
    copy(call.admitted().callerEnvironment(), CONFIG_SOURCES, chosen);
    return chosen;
  }

  public static Map<String, String> forGit(GitCall call, GitLine line) {
    Map<String, String> chosen = new HashMap<>();
    copy(line.variables(), LOCALE, chosen);
    chosen.values().removeIf(value -> !LOCAL_NAME.matcher(value).matches());
    copy(line.variables(), TEXT, chosen);
    chosen.putAll(ofPerson(call));
    maskTokens(chosen);
    override(chosen, line.settings().stream().filter(each -> !isPrecaution(each)).toList());
    return chosen;
  }

  /** Git reads any file that a command names, its own /proc/self/environ too. */
  public static void maskTokens(Map<String, String> environment) {
    environment.replaceAll(
        (name, value) -> name.startsWith(CONFIG_VALUE) ? Secrets.mask(value) : value);
  }

  /** Undoes {@link #maskTokens}, for a git that takes no file to read. */
  public static void revealTokens(GitCall call, Map<String, String> environment) {
    call.admitted()
        .callerEnvironment()
        .forEach(
            (name, value) -> {
              if (name.startsWith(CONFIG_VALUE)) {
                environment.replace(name, Secrets.mask(value), value);
              }
            });
  }

  /** Refuses what comes before the subcommand, unless it is known to be harmless. */
  public static void vet(GitLine line) {
    if (!line.unknown().isEmpty()) {
      throw new GitDenied(
          "git.option",
          "the git gate does not pass " + line.unknown().get(0) + " to git",
          "Leave it out. -C, -c and --no-pager work.");
    }
    for (GitConfig.Entry setting : line.settings()) {
      if (!ConfigVetting.isHarmless(setting.key())
          && !isPrecaution(setting)
          && !FOR_ONE_COMMAND.matcher(setting.key()).matches()) {
        throw new GitDenied(
            "git.option",
            "the git gate does not let a command set " + setting.key(),
            "Leave that -c out, or ask the person to configure it.");
      }
    }
  }

  private static boolean isPrecaution(GitConfig.Entry setting) {
    return PRECAUTION.matcher(setting.key() + "=" + setting.value()).matches();
  }

  /** Adds settings that outrank every file, and that git passes on to each git that it starts. */
  public static void override(Map<String, String> environment, List<GitConfig.Entry> settings) {
    String given = environment.getOrDefault("GIT_CONFIG_COUNT", "");
    int count = given.matches("\\d{1,6}") ? Integer.parseInt(given) : 0;
    for (GitConfig.Entry setting : settings) {
      environment.put("GIT_CONFIG_KEY_" + count, setting.key());
      environment.put("GIT_CONFIG_VALUE_" + count++, setting.value());
    }
    environment.put("GIT_CONFIG_COUNT", Integer.toString(count));
  }

  public static void copy(Map<String, String> from, Pattern names, Map<String, String> to) {
    from.forEach(
        (name, value) -> {
          if (names.matcher(name).matches()) {
            to.put(name, value);
          }
        });
  }
}
