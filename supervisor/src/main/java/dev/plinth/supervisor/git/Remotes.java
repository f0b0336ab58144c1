package dev.plinth.supervisor.git;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Plans the subcommands that reach another repository. */
final class Remotes {
  private static final Pattern URL_KEY = Pattern.compile("remote\\..+\\.url");
  private static final Pattern PUSH_KEY = Pattern.compile("remote\\..+\\.(push|mirror)");
  private static final Pattern SERVER_KEY = Pattern.compile("remote\\..+\\.(upload|receive)pack");

  private Remotes() {}

  static List<String> names(GitConfig config) {
    return config.matching(URL_KEY).stream()
        .map(entry -> entry.key().substring("remote.".length(), entry.key().lastIndexOf('.')))
        .distinct()
        .toList();
  }

  /** Whether the person, and not a command, chose where this command connects. */
  static boolean isPersonsChoice(Scene scene, Arguments arguments, Made made) {
    String remote = arguments.operand(0);
    return Set.of("fetch", "push", "ls-remote", "remote").contains(arguments.subcommand())
        && !made.repository()
        && (remote == null || names(scene.config()).contains(remote));
  }

  static void planFetch(History history) {
    Arguments arguments = history.plan().arguments;
    boolean named = requireNamedIf(history, arguments.has("--set-upstream"));
    requireUsualServers(history.scene());
    String tracking = "refs/remotes/" + arguments.operand(0, "") + "/";
    if (arguments.has("--force") && arguments.has("--tags")) {
      history.plan().need(Row.DELETE_BRANCH, "replace tags");
    }
    for (String refspec : arguments.all().stream().skip(1).toList()) {
      String[] sides = refspec.replaceFirst("^\\+", "").replace(History.HEADS, "").split(":", 2);
      if (sides.length < 2 || sides[1].isEmpty()) {
        continue;
      }
      boolean forced = refspec.startsWith("+") || arguments.has("--force");
      boolean mirrors = named && sides[1].equals(tracking + sides[0]);
      boolean tags = sides[1].startsWith("refs/tags/") && !forced && !arguments.has("--prune");
      boolean branch = !sides[1].matches("(refs|heads|tags|remotes)/.*|.*\\*.*");
      if (branch && history.tip(sides[1]) == null) {
        history.create(sides[1], null, false);
        history.plan().ownBranches.remove(sides[1]);
      } else if (branch && forced) {
        history.plan().need(Row.REWRITE_OTHERS_COMMITS, "overwrite the branch " + sides[1]);
      } else if (branch && named && sides[0].equals(sides[1])) {
        history.allow(sides[1]);
      } else if (branch) {
        history.commitOn(sides[1]);
      } else if (!mirrors && !tags) {
        throw new Refusal(
            "git.option",
            "the git gate does not fetch into " + sides[1],
            "Fetch into a new branch, or use FETCH_HEAD.");
      }
    }
  }

  /** Which refs a push changes is judged later, when git tells its pre-push hook. */
  static void planPush(History history) {
    Arguments arguments = history.plan().arguments;
    requireNamedIf(history, arguments.has("--set-upstream"));
    requireUsualServers(history.scene());
    boolean configured =
        history.scene().config().matching(PUSH_KEY).stream()
            .filter(it -> it.key().startsWith("remote." + arguments.operand(0, "")))
            .anyMatch(it -> it.value().matches("\\+.*|(?i:true|yes|on|1)"));
    if (configured
        || arguments.has("--force", "--force-with-lease", "--force-if-includes", "--mirror")
        || arguments.all().stream().anyMatch(refspec -> refspec.startsWith("+"))) {
      history.plan().need(Row.FORCE_PUSH, "force-push");
    }
    history.plan().arguments = arguments.without("--no-verify");
  }

  static void planRemote(History history) {
    if (history.plan().arguments.name().equals("remote.add") && !history.made().repository()) {
      throw new Refusal(
          "git.config",
          "a command cannot add a remote to the person's repository",
          "Fetch from the URL itself, or the person can run: "
              + history.scene().commandForPerson());
    }
    requireUsualServers(history.scene());
  }

  /** An upstream is written to the config, where the person's own git would later follow it. */
  private static boolean requireNamedIf(History history, boolean required) {
    String remote = history.plan().arguments.operand(0);
    boolean named = remote == null || names(history.scene().config()).contains(remote);
    if (required && !named) {
      throw new Refusal(
          "git.config",
          "an upstream must be one of the configured remotes",
          "Leave out --set-upstream.");
    }
    return named;
  }

  /** For these keys the first value counts, so the gate cannot put a trampoline in their place. */
  private static void requireUsualServers(Scene scene) {
    for (GitConfig.Entry entry : scene.config().matching(SERVER_KEY)) {
      String remote = entry.key().substring(0, entry.key().lastIndexOf('.'));
      if (!scene.config().last(remote + ".url", "").matches("(?!file:)[^/]+:.*")) {
        throw new Refusal(
            "git.config", entry.key() + " would run with the gate's rights", Refusal.BY_HAND);
      }
    }
  }
}
