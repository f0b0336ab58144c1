package dev.plinth.supervisor.features.git.run;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.GitDataWrites;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitVariables;
import dev.plinth.supervisor.features.git.guards.AnnouncedWrites;
import dev.plinth.supervisor.features.git.guards.ClosedRefs;
import dev.plinth.supervisor.features.git.guards.ConfigOpens;
import dev.plinth.supervisor.features.git.guards.FilteredWatcher;
import dev.plinth.supervisor.features.git.guards.InPlaceConfig;
import dev.plinth.supervisor.features.git.guards.LinkWatcher;
import dev.plinth.supervisor.features.git.guards.LockJournal;
import dev.plinth.supervisor.features.git.guards.OwnPrograms;
import dev.plinth.supervisor.features.git.guards.PatchEdits;
import dev.plinth.supervisor.features.git.guards.ProtectedFileWrites;
import dev.plinth.supervisor.features.git.helpers.HelperDirectory;
import dev.plinth.supervisor.features.git.helpers.HelperTable;
import dev.plinth.supervisor.features.git.helpers.UrlTokens;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.plan.PushCheck;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of real git with the gate's rights, out of the command's reach. */
public final class GatedGit {
  /** No upkeep, daemon or recursion: each would act beyond the plan. */
  private static final List<GitConfig.Entry> FIXED =
      Stream.of(
              "core.fsmonitor=",
              "gc.auto=0",
              "maintenance.auto=false",
              "receive.autogc=false",
              "submodule.recurse=false",
              "fetch.recursesubmodules=false",
              "push.recursesubmodules=no",
              "rebase.updaterefs=false",
              "rebase.backend=merge",
              "status.submodulesummary=false",
              "gc.autodetach=false",
              "gc.packrefs=false",
              "gc.pruneexpire=never",
              "gc.reflogexpire=never",
              "gc.reflogexpireunreachable=never",
              "gc.worktreepruneexpire=never",
              "gc.rerereresolved=never",
              "gc.rerereunresolved=never",
              "core.createobject=rename")
          .map(setting -> GitConfig.Entry.of(setting, "="))
          .toList();

  private static final Pattern REMOTE_URL = Pattern.compile("remote\\..+\\.url");
  private static final Pattern SUBMODULE_UPDATE = Pattern.compile("submodule\\..+\\.update");

  private final GitGate gate;
  private final GitInvocation invocation;
  private final GitPlan plan;
  private final boolean personsRemote;
  private final PushCheck push = new PushCheck();

  /** The person's credentials serve a remote that they chose without a prompt. */
  public GatedGit(GitGate gate, GitInvocation invocation, GitPlan plan, boolean personsRemote) {
    this.gate = gate;
    this.invocation = invocation;
    this.plan = plan;
    this.personsRemote = personsRemote;
  }

  public PushCheck push() {
    return push;
  }

  public int run() throws IOException {
    GateServices shared = gate.shared;
    List<Runnable> releases = new ArrayList<>();
    releases.add(shared.runs().enter());
    try (LockJournal.Entry locks = shared.locks().open();
        HelperDirectory exchange = new HelperDirectory(invocation.repository());
        ProtectedFileWrites protectedFiles =
            new ProtectedFileWrites(invocation.repository(), gate.keeping.apply(true));
        Descriptor input = plan.input == null ? null : Trampolines.pipeOf(plan.input)) {
      protectedFiles.prepare(plan, shared.pins());
      // The directory lies in the repository's root, or is all that a new repository depends on.
      releases.add(shared.pins().hold(invocation.directory()));
      plan.trees.forEach(tree -> releases.add(shared.pins().hold(tree)));
      plan.pinned.forEach(file -> releases.add(shared.pins().hold(file)));
      Trampolines trampolines =
          new Trampolines(gate, invocation, plan, exchange, push, personsRemote);
      HookEndpoint endpoint = new HookEndpoint(gate, trampolines, protectedFiles);
      Running running =
          gate.call
              .launcher()
              .start(launch(endpoint, locks, input == null ? invocation.request().input() : input));
      try {
        int status = invocation.request().await(running);
        return trampolines.hasRefused() && status > 0 ? ShimRequest.REFUSED : status;
      } finally {
        running.killTree();
        if (plan.setsConfig()) {
          gate.newRepositories.remember(invocation.repository().commonDirectory(), plan.fresh);
        }
      }
    } finally {
      releases.forEach(Runnable::run);
    }
  }

  /** Answers gated git's shim, and its attempts on protected files. */
  private record HookEndpoint(
      GitGate gate, Trampolines trampolines, ProtectedFileWrites protectedFiles)
      implements LaunchCallbacks.GateEndpoint {
    @Override
    public void accept(int descriptor) {
      gate.serve(descriptor, trampolines::handle);
    }

    @Override
    public LaunchCallbacks.@Nullable Decoy decoy(String path) {
      return protectedFiles.at(path);
    }
  }

  private Launch launch(HookEndpoint endpoint, LockJournal.Entry locks, Descriptor input) {
    Trampolines trampolines = endpoint.trampolines();
    Path programs =
        gate.shared
            .links()
            .forGatedGit(gate.call.git().program(), gate.call.execPath(), HelperTable.TRAMPOLINES);
    Map<String, String> environment = new HashMap<>(invocation.environment());
    environment.put("GIT_EXEC_PATH", OsText.of(programs));
    environment.put("PATH", "/usr/bin:/bin:/run/current-system/sw/bin");
    environment.put("GIT_TERMINAL_PROMPT", "0");
    environment.put("GIT_ALLOW_PROTOCOL", plan.unlisted ? "none" : protocols());
    if (plan.setsConfig() || personsRemote) {
      GitVariables.revealTokens(gate.call, environment);
    }
    GitVariables.override(environment, FIXED);
    if (plan.arguments.subcommand().equals("submodule")) {
      environment.put("GIT_TEMPLATE_DIR", "");
      GitVariables.override(environment, urlsWithoutTokens());
      GitVariables.override(
          environment,
          invocation.config().matching(SUBMODULE_UPDATE).stream()
              .filter(entry -> !entry.value().equals("none"))
              .map(entry -> new GitConfig.Entry(entry.key(), "checkout"))
              .toList());
    }
    trampolines.install(environment);
    List<String> argv =
        Lists.concat(
            List.of(OsText.of(gate.call.git().program()), "--no-pager"), plan.arguments.words());
    Launch usual =
        gate.call
            .launcher()
            .launch(invocation.request().command(argv, environment, invocation.directory(), input));

    GitDataWrites files = dataWrites();
    List<ChangeWatcher> watchers =
        new ArrayList<>(FilteredWatcher.outside(files, treeWatchers(usual)));
    watchers.add(new FilteredWatcher(new ConfigOpens(), files::covers));
    if (ClosedRefs.suits(plan.arguments)) {
      watchers.add(new ClosedRefs(invocation.repository().commonDirectory()));
    }
    if (plan.unlisted) {
      watchers.add(new AnnouncedWrites(invocation.repository(), plan.announced));
    }
    watchers.add(new FilteredWatcher(locks, files::covers));
    watchers.add(new FilteredWatcher(new InPlaceConfig(usual.files()), files::covers));
    LaunchCallbacks callbacks =
        new LaunchCallbacks(
            denial -> report(denial, files, usual),
            watchers,
            new OwnPrograms(
                gate.call.git().program(),
                programs,
                trampolines.hookDirectory(),
                plan.arguments,
                gate.call.paths(),
                loginsToWithhold()),
            endpoint);
    return usual.withFiles(usual.files().with(files)).withCallbacks(callbacks);
  }

  /** Where a command chose the URL, it could spell it so that git leaves the token in. */
  private List<String> loginsToWithhold() {
    if (personsRemote || !plan.setsConfig()) {
      return List.of();
    }
    return new UrlTokens(invocation.config()).logins(this::isPersons);
  }

  private boolean isPersons(String remote) {
    OwnershipRecord made = OwnershipRecord.in(invocation.repository());
    return !made.repository() && !made.remote(remote);
  }

  /** Git builds a submodule's relative URL on the last URL of the remote, and prints the result. */
  private List<GitConfig.Entry> urlsWithoutTokens() {
    return invocation.config().matching(REMOTE_URL).stream()
        .filter(url -> !Secrets.mask(url.value()).equals(url.value()))
        .map(
            url ->
                new GitConfig.Entry(
                    url.key(), url.value().replaceFirst("^(https?://)[^/]*@", "$1")))
        .toList();
  }

  /** A patch or a move is an ordinary edit. The rest has been planned and approved. */
  private List<ChangeWatcher> treeWatchers(Launch usual) {
    return switch (plan.arguments.name()) {
      case "apply" ->
          PatchEdits.around(
              usual.callbacks().changes(), PatchEdits.editedBy(invocation, plan.arguments));
      case "mv" -> usual.callbacks().changes();
      default ->
          plan.watchesFiles
              ? usual.callbacks().changes()
              : List.of(gate.keeping.apply(plan.ownWork), linkWatcher(usual));
    };
  }

  /** Where git may write the settings themselves, a link to them adds nothing. */
  private LinkWatcher linkWatcher(Launch usual) {
    boolean wholeTree = plan.ownTree || !plan.trees.isEmpty();
    return new LinkWatcher(wholeTree ? List.of() : usual.callbacks().changes());
  }

  private GitDataWrites dataWrites() {
    Repository repository = invocation.repository();
    List<Path> others = new ArrayList<>(List.of(repository.gitDirectory()));
    plan.trees.forEach(tree -> others.add(tree.resolve(".git")));
    // A sync takes its URLs from .gitmodules, which commands can write.
    boolean syncs = plan.arguments.name().matches("submodule\\.(sync|set-url)");
    return new GitDataWrites(
        repository.commonDirectory(),
        others,
        plan.permits(),
        new GitDataWrites.Branches(plan.branches, plan.destinations),
        TrackedSettings.of(invocation, plan),
        revealed(),
        data -> syncs && !OwnershipRecord.in(new Repository(data, data, data)).repository());
  }

  /** Git needs the tokens in its config to connect, and must not lose them when it rewrites it. */
  private Set<Path> revealed() {
    Set<Path> files = new HashSet<>();
    if (plan.setsConfig() || personsRemote) {
      invocation.config().sources().keySet().forEach(file -> files.add(LinkResolver.resolve(file)));
    }
    if (personsRemote) {
      files.add(LinkResolver.resolve(gate.call.home().resolve(".netrc")));
    }
    return files;
  }

  /**
   * Git tries to link another repository's objects and to refresh a submodule's index, and copes.
   */
  private static void report(Denial denial, GitDataWrites files, Launch usual) {
    String path = denial.resource();
    boolean optional = path.contains("/objects/") && path.startsWith("/") && !files.covers(path);
    if (!optional && !path.endsWith("/index.lock")) {
      usual.callbacks().denials().accept(denial);
    }
  }

  /** No remote helper but git's own. As in git, a submodule needs leave to use a local path. */
  private String protocols() {
    boolean submodule = plan.arguments.subcommand().equals("submodule");
    return Stream.of("https", "http", "ssh", "git", "file")
        .filter(
            name -> {
              String usual =
                  invocation
                      .config()
                      .last("protocol.allow", name.equals("file") ? "user" : "always");
              String policy = invocation.config().last("protocol." + name + ".allow", usual);
              return policy.equals("always") || (policy.equals("user") && !submodule);
            })
        .collect(Collectors.joining(":"));
  }
}
