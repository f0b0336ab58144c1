package dev.plinth.supervisor.features.git.run;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.HelperWrites;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.Launcher;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.CallPaths;
import dev.plinth.supervisor.features.git.context.GitHooks;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitVariables;
import dev.plinth.supervisor.features.git.guards.FilteredWatcher;
import dev.plinth.supervisor.features.git.helpers.GitHelper;
import dev.plinth.supervisor.features.git.helpers.HelperTable;
import dev.plinth.supervisor.features.git.helpers.UrlTokens;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.plan.RemotePlanner;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the person's git-lfs, wherever a command, a filter or a hook starts it. It may add to the
 * repository's store, so it gets none of the command's variables.
 */
public final class GitLfs {
  public static final String NAME = "git-lfs";

  private static final Pattern PASSED = Pattern.compile("GIT_LFS_SKIP_(SMUDGE|PUSH)");

  /** Those that take a remote as their first operand. */
  private static final Pattern NAMES_REMOTE = Pattern.compile("pre-push|push|fetch|pull");

  private static final Pattern TAKES_NEXT_WORD = Pattern.compile("-[IX]|--include|--exclude");
  private static final Pattern WHOLE_OPTION =
      Pattern.compile(
          "-[adoprj]|-[IX].+|--(include|exclude)=.*"
              + "|--(all|dry-run|object-id|stdin|prune|recent|refetch|json)");

  private final GitGate gate;
  private final GitInvocation invocation;

  public GitLfs(GitGate gate, GitInvocation invocation) {
    this.gate = gate;
    this.invocation = invocation;
  }

  private boolean isPersonsRemote() {
    List<String> words = invocation.request().arguments();
    String subcommand = words.isEmpty() ? "" : words.get(0);
    boolean namesRemote = NAMES_REMOTE.matcher(subcommand).matches();
    List<String> remote = namesRemote ? firstOperand(words.subList(1, words.size())) : List.of();
    // Commands can write .lfsconfig, and name any server there.
    return (namesRemote || subcommand.matches("filter-process|smudge"))
        && !hasOwnConfig(invocation.repository())
        && RemotePlanner.isPersonsChoice(
            invocation,
            new GitArguments("fetch", List.of(), remote, null),
            OwnershipRecord.in(invocation.repository()));
  }

  /** An option that is not known here may take a value, so it stands for an unknown remote. */
  private static List<String> firstOperand(List<String> words) {
    for (int at = 0; at < words.size(); at++) {
      String word = words.get(at);
      if (TAKES_NEXT_WORD.matcher(word).matches()) {
        at++;
      } else if (!WHOLE_OPTION.matcher(word).matches()) {
        return List.of(word);
      }
    }
    return List.of();
  }

  /** The first one on the PATH that commands cannot change, or null. */
  public static @Nullable Path find(String searchPath, CallPaths places) {
    return Stream.of(searchPath.split(":", -1))
        .filter(directory -> directory.startsWith("/"))
        .map(directory -> OsText.path(directory).resolve(NAME))
        .filter(file -> file.toFile().canExecute() && !places.isCommandControlled(file))
        .filter(file -> LinkResolver.resolve(file).endsWith(NAME))
        .findFirst()
        .orElse(null);
  }

  /** The handler answers the git commands that it gives in turn. */
  public int run(Path program, ShimRequest.Handler git) throws IOException {
    return run(program, git, List.of());
  }

  /** The store of the remote that this run pushes to, if that is a repository on this machine. */
  private List<Path> remoteStore() {
    List<String> words = invocation.request().arguments();
    if (words.isEmpty()
        || !words.get(0).matches("(pre-)?push")
        || gate.call.admitted().readOnly()) {
      return List.of();
    }
    String remote = String.join("", firstOperand(words.subList(1, words.size())));
    String url =
        invocation
            .config()
            .last(
                "remote." + remote + ".pushurl",
                invocation.config().last("remote." + remote + ".url", remote));
    Path named =
        gate.call
            .expand(invocation.repository().root(), url.replaceFirst("^file://", ""))
            .normalize();
    Path data = LocalRemote.dataAt(named);
    return data != null
            && !Files.isSymbolicLink(data.resolve("lfs"))
            && LocalRemote.takesPushUnasked(gate, named, data, isPersonsRemote())
        ? List.of(data.resolve("lfs"))
        : List.of();
  }

  private int run(Path program, ShimRequest.Handler git, List<Path> otherStores)
      throws IOException {
    ShimRequest request = invocation.request();
    Path named = invocation.repository().commonDirectory().resolve("lfs");
    Path store = LinkResolver.resolve(named);
    // Without the broker, a command can put a link into a repository that is new.
    if (!store.equals(named) && !gate.call.hasBroker()) {
      throw new GitDenied("git.link", OsText.of(named) + " is a symbolic link", GitDenied.BY_HAND);
    }
    Files.createDirectories(store);
    Map<String, String> environment = new HashMap<>(gate.call.launcher().environment());
    GitVariables.copy(request.environment(), PASSED, environment);
    Map<String, String> transports = new HashMap<>();
    HelperTable helpers =
        new HelperTable(invocation, transports, new UrlTokens(invocation.config()));
    environment.put("GIT_SSH_COMMAND", transports.getOrDefault("GIT_SSH_COMMAND", ""));
    environment.put("GIT_SSH_VARIANT", "ssh");
    environment.put("GIT_TERMINAL_PROMPT", "0");
    environment.put(
        "PATH",
        OsText.of(gate.shared.links().named(List.of("git", NAME, HelperTable.NUMBERED)))
            + ":"
            + gate.call.paths().beyondCommands(environment.getOrDefault("PATH", "")));
    List<String> argv = Lists.concat(List.of(OsText.of(program)), request.arguments());
    Launch usual =
        gate.call.launcher().launch(request.command(argv, environment, invocation.directory()));
    HelperWrites files =
        new HelperWrites(Stream.concat(Stream.of(store), otherStores.stream()).toList(), true);
    LaunchCallbacks watched = usual.callbacks();
    Path hooks = LinkResolver.resolve(GitHooks.directory(invocation));
    LaunchCallbacks callbacks =
        new LaunchCallbacks(
            denial -> {
              // It tries to install its hooks whenever it runs, and does not mind failing.
              if (!denial.resource().startsWith(OsText.of(hooks))) {
                watched.denials().accept(denial);
              }
            },
            FilteredWatcher.outside(files, watched.changes()),
            watched.programs(),
            descriptor -> gate.serve(descriptor, inner -> handle(inner, program, helpers, git)));
    return request.await(
        gate.call
            .launcher()
            .start(usual.withFiles(usual.files().with(files)).withCallbacks(callbacks)));
  }

  private void handle(
      ShimRequest request, Path program, HelperTable helpers, ShimRequest.Handler git)
      throws IOException {
    List<String> given = request.arguments();
    if (request.name().equals(HelperTable.NUMBERED)) {
      GitHelper ssh = given.isEmpty() ? null : helpers.find(given.get(0));
      request.exit(
          ssh == null || ssh.kind() != GitHelper.Kind.SSH
              ? ShimRequest.REFUSED
              : new Credentials(gate, invocation, connecting(), isPersonsRemote())
                  .run(request, ssh, given.subList(1, given.size())));
      return;
    }
    if (request.name().equals(NAME) && given.equals(List.of("standalone-file"))) {
      // It starts itself once more to copy objects to or from a local path.
      GitLine bare = GitLine.parse(invocation.directory(), Map.of(), List.of());
      request.exit(
          new GitLfs(gate, gate.invocation(request, bare, invocation.repository(), null))
              .run(program, git, remoteStore()));
      return;
    }
    GitLine line = GitLine.parse(invocation.directory(), Map.of(), given);
    String first =
        request.name().equals("git") && !line.words().isEmpty() ? line.words().get(0) : "";
    if (line.words().equals(List.of("credential", "fill"))) {
      GitLine bare = GitLine.parse(invocation.directory(), Map.of(), line.words());
      GitInvocation asking = gate.invocation(request, bare, invocation.repository(), null);
      GitPlan plan = new GitPlan(new GitArguments("credential.fill", List.of(), List.of(), null));
      request.exit(new GatedGit(gate, asking, plan, isPersonsRemote()).run());
    } else if (first.equals("credential") || (first.equals("config") && !line.onlyReads())) {
      // What it would store is only a shortcut for its next run.
      request.exit(0);
    } else if (request.name().equals(NAME) || first.matches("config|rev-parse|version")) {
      git.handle(request);
    } else {
      request.exit(runApart(request));
    }
  }

  /**
   * Git may start a filter that commands control, which must not reach the store or this endpoint.
   */
  private int runApart(ShimRequest request) throws IOException {
    Path shim = gate.shared.links().forCommands().resolve("git");
    List<String> argv = Lists.concat(List.of(OsText.of(shim)), request.arguments());
    Launcher launcher = gate.call.launcher();
    return request.await(
        launcher.start(
            launcher.launch(request.command(argv, launcher.environment(), request.directory()))));
  }

  private GitArguments connecting() {
    return new GitArguments("lfs", List.of(), invocation.request().arguments(), null);
  }

  private static boolean hasOwnConfig(Repository repository) {
    Path file = repository.root().resolve(".lfsconfig");
    return Files.exists(file, LinkOption.NOFOLLOW_LINKS) || repository.mayTrack(file);
  }
}
