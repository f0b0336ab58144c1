package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.repository.DefaultBranches;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Plans the subcommands that reach another repository. */
public final class RemotePlanner {
  private static final Pattern PUSH_KEY = Pattern.compile("remote\\..+\\.(push|mirror)");
  private static final Pattern SERVER_KEY = Pattern.compile("remote\\..+\\.(upload|receive)pack");

  private static final Pattern URL_KEY = Pattern.compile("remote\\..+\\.(push)?url");
  private static final Pattern PRUNE_KEY = Pattern.compile("(fetch|remote\\..+)\\.prune");
  private static final Pattern AUTO_UPSTREAM_KEY = Pattern.compile("push\\.autosetupremote");

  private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-f]{40,64}");
  private static final int MAX_INPUT_BYTES = 64 << 20;

  private RemotePlanner() {}

  static List<String> names(EffectiveConfig config) {
    return DefaultBranches.remotesIn(config.entries());
  }

  /** Whether the person, and not a command, chose where this command connects. */
  public static boolean isPersonsChoice(
      GitInvocation invocation, GitArguments arguments, OwnershipRecord made) {
    boolean several = arguments.subcommand().equals("remote") || arguments.has("--multiple");
    List<String> remotes = arguments.all().stream().limit(several ? Long.MAX_VALUE : 1).toList();
    return Set.of("fetch", "push", "ls-remote", "remote").contains(arguments.subcommand())
        && !made.repository()
        && names(invocation.config()).containsAll(remotes)
        // With no name, or with several, git may choose any of them.
        && (remotes.isEmpty() ? names(invocation.config()) : remotes)
            .stream().noneMatch(made::remote);
  }

  static void planFetch(HistoryPlanner history) {
    GitArguments arguments = history.plan().arguments;
    boolean named = requireNamedIf(history, arguments.has("--set-upstream"));
    requireUsualServers(history.invocation());
    requireUsualPlace(history.invocation());
    planDepth(history, named);
    if (arguments.has("--stdin")) {
      history.plan().input = objectIdsFrom(history.invocation());
    }
    String tracking = "refs/remotes/" + arguments.operand(0, "") + "/";
    if (arguments.has("--force") && (arguments.has("--tags") || arguments.all().contains("tag"))) {
      history.plan().need(GitAction.DELETE_BRANCH, "replace tags");
    }
    boolean prunes =
        arguments.has("--prune")
            || (!arguments.has("--no-prune")
                && isEverOn(history.invocation().config().matching(PRUNE_KEY)));
    for (String refspec : arguments.all().stream().skip(1).toList()) {
      String[] sides =
          Stream.of(refspec.replaceFirst("^\\+", "").split(":", 2))
              .map(side -> side.replaceFirst("^" + HistoryPlanner.HEADS, ""))
              .toArray(String[]::new);
      if (sides.length < 2 || sides[1].isEmpty()) {
        continue;
      }
      boolean forced = refspec.startsWith("+") || arguments.has("--force");
      boolean mirrors = named && sides[1].equals(tracking + sides[0]);
      boolean tags =
          sides[1].startsWith("refs/tags/") && !forced && !(prunes && sides[1].contains("*"));
      boolean branch = !sides[1].matches("(refs|heads|tags|remotes)/.*|.*\\*.*");
      if (branch && history.tip(sides[1]) == null) {
        history.create(sides[1], null, false);
        history.plan().ownBranches.remove(sides[1]);
      } else if (branch && forced) {
        history.plan().need(GitAction.REWRITE_OTHERS_COMMITS, "overwrite the branch " + sides[1]);
      } else if (branch && named && sides[0].equals(sides[1])) {
        history.allow(sides[1]);
      } else if (branch) {
        history.commitOn(sides[1]);
      } else if (!mirrors && !tags) {
        throw new GitDenied(
            "git.option",
            "the git gate does not fetch into " + sides[1],
            "Fetch into a new branch, or use FETCH_HEAD.");
      }
    }
  }

  /** What lies behind a new boundary is lost to its branches, and to every later plan. */
  private static void planDepth(HistoryPlanner history, boolean named) {
    GitArguments arguments = history.plan().arguments;
    if (!arguments.has(
        "--depth", "--deepen", "--shallow-since", "--shallow-exclude", "--update-shallow")) {
      return;
    }
    GitInvocation invocation = history.invocation();
    String upstream = invocation.config().last("branch." + history.current() + ".remote", "");
    boolean staysShallow =
        named
            && !arguments.has("--multiple")
            && !arguments.operand(0, upstream).equals(".")
            && Files.exists(invocation.repository().commonDirectory().resolve("shallow"));
    if (!staysShallow && !history.made().wholeRepository()) {
      history.plan().need(GitAction.CHANGE_CONFIG, "cut off the history of someone's repository");
    }
  }

  /** From another folder, a relative path can lead to a repository that a command has put there. */
  private static void requireUsualPlace(GitInvocation invocation) {
    Path common = invocation.repository().commonDirectory();
    if (invocation.repository().gitDirectory().equals(common)
        && !LinkResolver.resolve(invocation.directory()).startsWith(common)) {
      return;
    }
    for (GitConfig.Entry url : invocation.config().matching(URL_KEY)) {
      if (!url.value().matches("[/~].*|[^/]+:.*")) {
        throw new GitDenied(
            "git.place",
            url.key() + " is a relative path, which means another repository from here",
            "Run this in the main working tree.");
      }
    }
  }

  /** A partial clone asks for objects in this way. A refspec there would go unjudged. */
  private static byte[] objectIdsFrom(GitInvocation invocation) {
    try {
      byte[] text = invocation.request().input().input().readNBytes(MAX_INPUT_BYTES + 1);
      if (text.length > MAX_INPUT_BYTES
          || !OsText.decode(text).lines().allMatch(OBJECT_ID.asMatchPredicate())) {
        throw new GitDenied(
            "git.option",
            "git fetch --stdin only takes object ids here, up to 64 MiB of them",
            "Name branches on the command line.");
      }
      return text;
    } catch (IOException e) {
      throw GitDenied.unclear("cannot read its input: " + e);
    }
  }

  /** Which refs a push changes is judged later, when git tells its pre-push hook. */
  static void planPush(HistoryPlanner history) {
    GitArguments arguments = history.plan().arguments;
    // Git never switches this setting off again, so the gate cannot override it.
    boolean automatic =
        arguments.all().size() < 2
            && !arguments.has("--all", "--branches", "--tags")
            && isEverOn(history.invocation().config().matching(AUTO_UPSTREAM_KEY));
    requireNamedIf(history, automatic || arguments.has("--set-upstream"));
    requireUsualServers(history.invocation());
    requireUsualPlace(history.invocation());
    boolean configured =
        history.invocation().config().matching(PUSH_KEY).stream()
            .filter(it -> it.key().startsWith("remote." + arguments.operand(0, "")))
            .anyMatch(
                it -> it.key().endsWith(".mirror") ? it.isTrue() : it.value().startsWith("+"));
    if (configured
        || arguments.has("--force", "--mirror")
        || (arguments.has("--force-with-lease") && !history.policy().rewritesAny())
        || arguments.all().stream().anyMatch(refspec -> refspec.startsWith("+"))) {
      history.plan().need(GitAction.FORCE_PUSH, "force-push");
    }
    history.plan().arguments = arguments.without("--no-verify");
  }

  static void planRemote(HistoryPlanner history) {
    GitArguments arguments = history.plan().arguments;
    if (arguments.name().matches("remote\\.(add|set-url)")) {
      String name = arguments.operand(0, "");
      Planner.configure(history, "point the remote " + name + " at " + arguments.operand(1, ""));
      if (arguments.name().equals("remote.set-url") || !exists(history, name)) {
        history.plan().chosenRemote = name;
      }
    } else if (arguments.name().matches("remote\\.(remove|rm|rename)")) {
      String name = arguments.operand(0, "");
      boolean renames = arguments.name().equals("remote.rename");
      // Its HEAD names a default branch, and its refs may be all that holds a commit.
      if (!history.made().wholeRepository()) {
        history
            .plan()
            .need(GitAction.CHANGE_CONFIG, (renames ? "rename" : "remove") + " the remote " + name);
      }
      if (renames && history.made().remote(name) && !exists(history, arguments.operand(1, ""))) {
        history.plan().chosenRemote = arguments.operand(1, "");
      }
    } else {
      requireUsualPlace(history.invocation());
    }
    requireUsualServers(history.invocation());
  }

  /** Whether git will refuse the name for a new remote. It overlooks those of other files. */
  private static boolean exists(HistoryPlanner history, String remote) {
    return history
            .invocation()
            .query()
            .line("config", "--local", "--get", "remote." + remote + ".url")
        != null;
  }

  private static boolean isEverOn(List<GitConfig.Entry> settings) {
    return settings.stream().anyMatch(GitConfig.Entry::isTrue);
  }

  /** An upstream is written to the config, where the person's own git would later follow it. */
  private static boolean requireNamedIf(HistoryPlanner history, boolean required) {
    String remote = history.plan().arguments.operand(0);
    boolean named = remote == null || names(history.invocation().config()).contains(remote);
    if (required && !named) {
      throw new GitDenied(
          "git.config",
          "an upstream must be one of the configured remotes",
          "Name the branch, and leave out --set-upstream.");
    }
    return named;
  }

  /** For these keys the first value counts, so the gate cannot put a trampoline in their place. */
  private static void requireUsualServers(GitInvocation invocation) {
    for (GitConfig.Entry entry : invocation.config().matching(SERVER_KEY)) {
      String remote = entry.key().substring(0, entry.key().lastIndexOf('.'));
      if (!invocation.config().last(remote + ".url", "").matches("(?!file:)[^/]+:.*")) {
        throw new GitDenied(
            "git.config", entry.key() + " would run with the gate's rights", GitDenied.BY_HAND);
      }
    }
  }
}
