package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.floor.BareRepositories;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.Launcher;
import dev.plinth.supervisor.features.git.arguments.Allowlist;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.CallPaths;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.HookRun;
import dev.plinth.supervisor.features.git.context.UnreadableFiles;
import dev.plinth.supervisor.features.git.guards.FilteredWatcher;
import dev.plinth.supervisor.features.git.guards.PatchEdits;
import dev.plinth.supervisor.features.git.run.GitGate;
import dev.plinth.supervisor.features.git.run.GitLfs;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.UnreadableRepositoryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers the shim of ordinary commands: decides whether a git command runs directly or through the
 * gate.
 *
 * @param hook set if those commands are a hook of a gated git
 */
record ShimRouter(GitGate gate, @Nullable HookRun hook) implements LaunchCallbacks.GateEndpoint {
  private static final int MAX_ALIAS_DEPTH = 10;

  /** The reads that may need a file's content, or an object that a partial clone lacks. */
  private static final Pattern READS_CONTENT =
      Pattern.compile(
          "status|diff(-.*)?|log|show|blame|annotate|grep|archive|cat-file|format-patch|range-diff"
              + "|ls-tree|merge-tree|cherry|whatchanged|fast-export");

  @Override
  public void accept(int descriptor) {
    gate.serve(descriptor, this::handle);
  }

  @Override
  public Map<Path, Path> standIns() {
    Path covered = gate.call.git().covered();
    return covered == null ? Map.of() : Map.of(covered, gate.shared.links().shim());
  }

  @Override
  public LaunchCallbacks.@Nullable Decoy decoy(String path) {
    return gate.decoys.at(OsText.path(path));
  }

  private void handle(ShimRequest request) throws IOException {
    if (request.name().equals(GitLfs.NAME)) {
      runLfs(request);
    } else if (request.name().startsWith("git-")) {
      // Programs such as git-upload-pack are links to git, and so to the shim that covers it.

      gate.runDirectly(request, Map.of());
    } else {
      route(
          request,
          GitLine.parse(request.directory(), request.environment(), request.arguments()),
          0);
    }
  }

  private void runLfs(ShimRequest request) throws IOException {
    Path program =
        GitLfs.find(gate.call.launcher().environment().getOrDefault("PATH", ""), gate.call.paths());
    if (program == null) {
      throw new PlinthException("git-lfs is no longer on the PATH. Install it again.");
    }
    GitLine line = GitLine.parse(request.directory(), Map.of(), List.of());
    String first = request.arguments().isEmpty() ? "help" : request.arguments().get(0);
    Repository repository =
        first.matches("(un)?install|update|version|help|-.*") ? null : guardedRepository(line);
    if (repository == null) {
      request.execute(List.of(OsText.of(program)), gate.environmentOf(request));
    } else {
      request.exit(
          new GitLfs(gate, gate.invocation(request, line, repository, hook))
              .run(program, this::handle));
    }
  }

  private void route(ShimRequest request, GitLine line, int depth) throws IOException {
    if (line.onlyReads()) {
      read(request, line);
      return;
    }
    String first = line.words().get(0);
    if (first.equals("init") || first.equals("clone")) {
      makeRepository(request, line);
      return;
    }
    Repository repository = guardedRepository(line);
    if (repository == null) {
      gate.runDirectly(request, Map.of());
      return;
    }
    if (first.matches("pull|backfill")) {
      gate.runThroughShim(request);
      return;
    }
    if (first.equals("subtree")) {
      gate.runDirectly(
          request,
          Map.of("GIT_EXEC_PATH", OsText.of(gate.shared.links().forSubtree(gate.call.execPath()))));
      return;
    }
    GitInvocation invocation = gate.invocation(request, line, repository, hook);
    boolean known = Allowlist.knows(line.name());
    String alias =
        known ? null : invocation.config().last("alias." + first.toLowerCase(Locale.ROOT));
    if (alias != null && !alias.startsWith("!") && depth < MAX_ALIAS_DEPTH) {
      route(request, line.expanded(Words.splitEscaped(alias)), depth + 1);
    } else if (alias != null || (!known && isExtension(first))) {
      gate.runThroughShim(request);
    } else if (!known && line.name().equals(first) && canBeJudged(invocation)) {
      List<String> rest = line.words().subList(1, line.words().size());
      request.exit(
          new GitOperation(gate, invocation, new GitArguments(first, List.of(), rest, null)).run());
    } else if (!known && line.name().equals(first)) {
      // It gains no rights, so it works if it only reads and meets the floor if it does not.
      gate.runDirectly(request, Map.of());
    } else {
      request.exit(new GitOperation(gate, invocation, line.arguments()).run());
    }
  }

  private void makeRepository(ShimRequest request, GitLine line) throws IOException {
    Path target = NewRepository.destination(line);
    Path other = NewRepository.otherGitDirectory(line, target);
    CallPaths paths = gate.call.paths();
    if (!paths.isGuarded(target) || (other != null && !paths.isGuarded(other))) {
      gate.runDirectly(request, Map.of());
    } else if (other == null) {
      request.exit(new NewRepository(gate, request, line, target).make());
    } else {
      throw new GitDenied(
          "git.option",
          "the git gate places a new repository by its arguments, not by GIT_DIR or GIT_WORK_TREE",
          "Use git init [--bare] DIRECTORY, or keep the git directory in temp.");
    }
  }

  /**
   * Whether a subcommand that is not listed is git's own, and each of its effects can be watched.
   */
  private boolean canBeJudged(GitInvocation invocation) {
    String name = invocation.line().name();
    try {
      GitOperation.admit(invocation);
    } catch (GitDenied mayOnlyRead) {
      return false;
    }
    // A name with two dashes is a part of another subcommand. In a reftable no file stands for a
    // ref.
    return gate.call.hasBroker()
        && !name.contains("--")
        && !invocation.repository().hasReftable()
        && invocation.query().list("\n", List.of("--list-cmds=builtins")).contains(name);
  }

  /** Runs what needs none of the gate's rights. */
  private void read(ShimRequest request, GitLine line) throws IOException {
    String first = line.words().isEmpty() ? "" : line.words().get(0);
    if (first.equals("apply") && hook != null && !hook.setAside().isEmpty()) {
      request.exit(runWatched(request, request.arguments(), this::keepingAuthors));
      return;
    }
    Set<String> work = workPatchedBy(request, line);
    if (!work.isEmpty()) {
      request.exit(
          runWatched(request, request.arguments(), usual -> PatchEdits.around(usual, work)));
      return;
    }
    Repository repository = READS_CONTENT.matcher(first).matches() ? repositoryRead(line) : null;
    List<String> hidden =
        repository != null && first.matches("status|diff") && !line.words().contains("--no-index")
            ? UnreadableFiles.exclusions(gate.call, repository, line)
            : List.of();
    if (!hidden.isEmpty()) {
      request.exit(runWatched(request, Lists.concat(request.arguments(), hidden), usual -> usual));
    } else if (repository != null && repository.isPartialClone()) {
      gate.runThroughShim(request);
    } else {
      gate.runDirectly(request, Map.of());
    }
  }

  /** The repository around the line's directory, unless GIT_DIR names another. */
  private static @Nullable Repository repositoryRead(GitLine line) {
    Repository found = Repository.enclosing(line.directory().normalize());
    return found == null || namesAnother(line, found) ? null : found;
  }

  /** Git also takes the file that a worktree has in place of its git directory. */
  private static boolean namesAnother(GitLine line, Repository found) {
    Path named = line.pathIn("GIT_DIR");
    return named != null
        && Stream.of(found.gitDirectory(), found.root().resolve(".git"))
            .noneMatch(own -> LinkResolver.resolve(own).equals(named));
  }

  /** Edits that a hook brings back are still those of whoever made them. */
  private List<ChangeWatcher> keepingAuthors(List<ChangeWatcher> usual) {
    Predicate<String> returning = Objects.requireNonNull(hook).setAside()::holds;
    List<ChangeWatcher> watchers = new ArrayList<>();
    usual.forEach(watcher -> watchers.add(new FilteredWatcher(watcher, returning.negate())));
    watchers.add(new FilteredWatcher(gate.keeping.apply(false), returning));
    return watchers;
  }

  /** The files of someone's work that the line edits, if it is a git apply. */
  private Set<String> workPatchedBy(ShimRequest request, GitLine line) {
    if (line.words().indexOf("apply") != 0) {
      return Set.of();
    }
    try {
      Repository repository = guardedRepository(line);
      return repository == null
          ? Set.of()
          : PatchEdits.editedBy(gate.invocation(request, line, repository, hook), line.arguments())
              .stream()
              .filter(gate.call.lossCheck()::isWork)
              .collect(Collectors.toSet());
    } catch (GitDenied | UnreadableRepositoryException unknown) {
      // It runs all the same, and each removal counts as a deletion.
      return Set.of();
    }
  }

  /** Runs real git with the command's own rights. */
  private int runWatched(
      ShimRequest request,
      List<String> arguments,
      Function<List<ChangeWatcher>, List<ChangeWatcher>> watchers)
      throws IOException {
    gate.noteRead();
    Launcher launcher = gate.call.launcher();
    List<String> argv = Lists.concat(List.of(OsText.of(gate.call.git().program())), arguments);
    Launch usual =
        launcher.launch(request.command(argv, gate.environmentOf(request), request.directory()));
    LaunchCallbacks watched = usual.callbacks();
    LaunchCallbacks callbacks =
        new LaunchCallbacks(
            watched.denials(),
            watchers.apply(watched.changes()),
            watched.programs(),
            descriptor -> gate.serve(descriptor, this::handle));
    return request.await(launcher.start(usual.withCallbacks(callbacks)));
  }

  /** The repository that the line works on, or null if the floor does not protect one there. */
  private @Nullable Repository guardedRepository(GitLine line) {
    Path directory = LinkResolver.resolve(line.directory());
    Path named = line.pathIn("GIT_DIR");
    Path tree = line.pathIn("GIT_WORK_TREE");
    Repository found =
        gate.call.paths().isGuarded(directory) ? Repository.enclosing(directory) : null;
    if (found == null || !Files.isDirectory(directory) || !isFoundByGit(found, directory)) {
      return null;
    }
    Repository repository =
        new Repository(
            found.root(),
            LinkResolver.resolve(found.gitDirectory()),
            LinkResolver.resolve(found.commonDirectory()));
    boolean elsewhere = named != null && !named.equals(repository.gitDirectory());
    if ((named != null && elsewhere && !gate.call.paths().isGuarded(named))
        || gate.call.paths().isWritable(repository.commonDirectory().resolve("packed-refs"))) {
      return null;
    }
    if (elsewhere || (tree != null && !tree.equals(repository.root()))) {
      throw new GitDenied(
          "git.option",
          "the git gate finds the repository from the directory, not from GIT_DIR or GIT_WORK_TREE",
          "Use git -C DIRECTORY.");
    }
    return repository;
  }

  /** Git stops at a bare repository, and at a pointer that it cannot follow. */
  private static boolean isFoundByGit(Repository found, Path directory) {
    for (Path at = directory; at != null && !at.equals(found.root()); at = at.getParent()) {
      if (Files.isRegularFile(at.resolve(".git"))
          || (!at.startsWith(found.commonDirectory()) && BareRepositories.isRepository(at))) {
        return false;
      }
    }
    return !found.commonDirectory().equals(found.gitDirectory())
        || !Files.exists(found.gitDirectory().resolve("commondir"));
  }

  /** Whether the person has installed a program such as git-lfs. It gains no rights. */
  private boolean isExtension(String name) {
    return name.matches("[\\w-]+")
        && !name.equals("shell")
        && !name.endsWith("-pack")
        && Stream.of(gate.call.launcher().environment().getOrDefault("PATH", "").split(":", -1))
            .anyMatch(place -> Files.isExecutable(OsText.path(place + "/git-" + name)));
  }
}
