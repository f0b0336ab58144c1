package dev.plinth.supervisor.features.git.run;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.floor.HelperWrites;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GivenScript;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitHooks;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitVariables;
import dev.plinth.supervisor.features.git.context.HookRun;
import dev.plinth.supervisor.features.git.guards.FilteredWatcher;
import dev.plinth.supervisor.features.git.helpers.GitHelper;
import dev.plinth.supervisor.features.git.helpers.HelperDirectory;
import dev.plinth.supervisor.features.git.helpers.HelperTable;
import dev.plinth.supervisor.features.git.helpers.UrlTokens;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.plan.PushCheck;
import dev.plinth.supervisor.features.git.plan.RefUpdates;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.features.git.shim.Tunnel;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Answers the shim of gated git. Whatever git starts inherits its rights, so all that it can start
 * is the shim, and the program that was meant is started here as a launch of its own.
 */
final class Trampolines {
  /** What git tells the programs that it starts. */
  private static final Pattern TOLD =
      Pattern.compile(
          "GIT_(INDEX_FILE|PREFIX|AUTHOR_\\w+|REFLOG_ACTION|PROTOCOL|PUSH_\\w+|QUARANTINE_PATH"
              + "|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)");

  private static final Pattern HOOK_EVENT = Pattern.compile("hook\\..+\\.event");

  private final GitInvocation invocation;
  private final GitGate gate;
  private final GitPlan plan;
  private final HelperDirectory exchange;
  private final PushCheck push;
  private final RefUpdates refUpdates;
  private final boolean personsRemote;
  private final List<String> hooks;
  private final Path hookDirectory;
  private volatile @Nullable HelperTable table;
  private volatile boolean refused;

  Trampolines(
      GitGate gate,
      GitInvocation invocation,
      GitPlan plan,
      HelperDirectory exchange,
      PushCheck push,
      boolean personsRemote) {
    this.invocation = invocation;
    this.gate = gate;
    this.plan = plan;
    this.exchange = exchange;
    this.push = push;
    this.personsRemote = personsRemote;
    hooks = GitHooks.present(invocation);
    refUpdates = new RefUpdates(invocation, plan);
    Set<String> called = new HashSet<>(hooks);
    if (plan.arguments.name().equals("push")) {
      called.add(GitHooks.PRE_PUSH);
    }
    if (refUpdates.needJudging()) {
      called.add(GitHooks.REFERENCE_TRANSACTION);
    }
    hookDirectory = gate.shared.links().named(called);
  }

  void install(Map<String, String> environment) {
    table = new HelperTable(invocation, environment, tokens());
    skipConfiguredPushHooks(environment);
    GitVariables.override(
        environment, List.of(new GitConfig.Entry("core.hookspath", OsText.of(hookDirectory))));
    // Git hands ssh-keygen a file to sign. In shared temp, a command could put its own text there.
    if (invocation.config().last("gpg.format", "").equals("ssh") && !plan.fresh) {
      environment.put("TMPDIR", OsText.of(invocation.repository().gitDirectory()));
    }
  }

  /** Only those that git would otherwise find in its config and use. */
  private UrlTokens tokens() {
    UrlTokens tokens = new UrlTokens(invocation.config());
    boolean submodule = plan.arguments.subcommand().equals("submodule");
    // A command that names several remotes, or fetches on demand, can reach the person's too.
    if (personsRemote || (plan.setsConfig() && !submodule)) {
      tokens.addRemotes();
    }
    if (plan.setsConfig()) {
      tokens.addRewrites(
          prefix ->
              submodule
                  || plan.arguments.all().stream().anyMatch(word -> word.startsWith(prefix))
                  || (!personsRemote && tokens.anyRemoteBeginsWith(prefix)));
    }
    if (plan.arguments.name().equals("submodule.update")) {
      tokens.addSubmodules();
    }
    return tokens;
  }

  /** Git is not told of --no-verify, since the gate judges a push in that same hook. */
  private void skipConfiguredPushHooks(Map<String, String> environment) {
    if (plan.arguments.name().equals("push") && invocation.line().words().contains("--no-verify")) {
      GitVariables.override(
          environment,
          invocation.config().matching(HOOK_EVENT).stream()
              .filter(event -> event.value().equals(GitHooks.PRE_PUSH))
              .map(
                  event ->
                      new GitConfig.Entry(event.key().replaceFirst("event$", "enabled"), "false"))
              .toList());
    }
  }

  Path hookDirectory() {
    return hookDirectory;
  }

  boolean hasRefused() {
    return refused;
  }

  void handle(ShimRequest request) throws IOException {
    try {
      if (request.name().equals(HelperTable.TUNNEL)) {
        requireListed();
        Tunnel.open(request, gate.call.launcher().environment());
      } else {
        request.exit(run(request));
      }
    } catch (GitDenied refusal) {
      refused = true;
      gate.call.channel().deny(refusal.of(invocation.request().commandLine()));
      request.exit(ShimRequest.REFUSED);
    }
  }

  private int run(ShimRequest request) throws IOException {
    String name = request.name();
    List<String> arguments = request.arguments();
    if (name.equals(HelperTable.UPLOAD_PACK) || name.equals(HelperTable.RECEIVE_PACK)) {
      requireListed();
      LocalRemote remote =
          name.equals(HelperTable.RECEIVE_PACK)
              ? LocalRemote.find(gate, invocation, request)
              : null;
      return remote == null || remote.isCommandsOwn(personsRemote)
          ? serve(request)
          : remote.receive(personsRemote);
    }
    if (name.equals(GitHooks.PRE_PUSH)) {
      return prePush(request);
    }
    if (name.equals(GitHooks.REFERENCE_TRANSACTION)) {
      return referenceTransaction(request);
    }
    if (hooks.contains(name)) {
      return hook(request, request.input());
    }
    boolean numbered = name.equals(HelperTable.NUMBERED) && !arguments.isEmpty();
    String script = numbered ? GivenScript.in(arguments) : null;
    if (script != null) {
      return ordinary(request, List.of("/bin/sh", "-c", script), request.input(), null);
    }
    GitHelper helper = Objects.requireNonNull(table).find(numbered ? arguments.get(0) : name);
    if (helper == null) {
      throw new PlinthException("git started " + name + ", which the gate did not set up.");
    }
    return help(request, helper, numbered ? arguments.subList(1, arguments.size()) : arguments);
  }

  private int help(ShimRequest request, GitHelper helper, List<String> arguments)
      throws IOException {
    if (helper.kind() == GitHelper.Kind.EDITOR) {
      return exchange.edit(
          request.directory().resolve(OsText.path(arguments.get(0))),
          copy -> ordinary(request, helper.argv(List.of(OsText.of(copy))), request.input(), null));
    }
    if (helper.kind() == GitHelper.Kind.HOOK) {
      // Git does not say which event it is. Those that edit the message are given its file.
      boolean edits = !arguments.isEmpty() && arguments.get(0).matches("(?s).*/[A-Z_]*MSG");
      return hook(request, request.input(), arguments, edits, helper::argv);
    }
    if (helper.kind() == GitHelper.Kind.URL_TOKEN) {
      if (arguments.equals(List.of("get"))) {
        request.print(helper.script());
      }
      return 0;
    }
    if (helper.kind() == GitHelper.Kind.ORDINARY) {
      return ordinary(request, helper.argv(arguments), request.input(), null);
    }
    if (helper.kind() != GitHelper.Kind.SIGNER) {
      requireListed();
    }
    return new Credentials(gate, invocation, plan.arguments, personsRemote)
        .run(request, helper, arguments);
  }

  /** Nothing would judge what such a subcommand sends, or whom it shows a password. */
  private void requireListed() {
    if (plan.unlisted) {
      throw new GitDenied(
          "git.subcommand",
          "the git gate does not let git " + plan.arguments.name() + " connect",
          "Use git fetch or git push.");
    }
  }

  private int prePush(ShimRequest request) throws IOException {
    byte[] refs = request.input().input().readAllBytes();
    push.judge(invocation, plan, request.arguments().get(0), OsText.decode(refs));
    if (!hooks.contains(GitHooks.PRE_PUSH) || invocation.line().words().contains("--no-verify")) {
      return 0;
    }
    return hookReading(request, refs);
  }

  private int referenceTransaction(ShimRequest request) throws IOException {
    byte[] updates = request.input().input().readAllBytes();
    if (request.arguments().equals(List.of("prepared")) && refUpdates.needJudging()) {
      refUpdates.judge(OsText.decode(updates));
    }
    return hooks.contains(GitHooks.REFERENCE_TRANSACTION) ? hookReading(request, updates) : 0;
  }

  private int hookReading(ShimRequest request, byte[] text) throws IOException {
    try (Descriptor input = pipeOf(text)) {
      return hook(request, input);
    }
  }

  /** The end of a pipe from which the bytes can be read. */
  static Descriptor pipeOf(byte[] text) throws IOException {
    List<Descriptor> pipe = Descriptor.pipe();
    Background.run(() -> feed(pipe.get(1), text));
    return pipe.get(0);
  }

  private static void feed(Descriptor pipe, byte[] bytes) {
    try (pipe) {
      pipe.write(bytes);
    } catch (IOException e) {
      // A hook need not read its input.
    }
  }

  private int hook(ShimRequest request, Descriptor input) throws IOException {
    // Through the shell, which like git runs a file without "#!" as a script.
    List<String> program =
        List.of(
            "/bin/sh",
            "-c",
            "exec \"$0\" \"$@\"",
            OsText.of(GitHooks.directory(invocation).resolve(request.name())));
    boolean edits = GitHooks.EDITING.contains(request.name());
    return hook(request, input, request.arguments(), edits, words -> Lists.concat(program, words));
  }

  private int hook(
      ShimRequest request,
      Descriptor input,
      List<String> given,
      boolean edits,
      Function<List<String>, List<String>> program)
      throws IOException {
    // The git of a submodule inherits our hook directory, but these are not its hooks.
    if (plan.arguments.subcommand().equals("submodule")) {
      return 0;
    }
    String index = request.environment().get("GIT_INDEX_FILE");
    HookRun run =
        new HookRun(
            index == null
                ? null
                : LinkResolver.resolve(request.directory().resolve(OsText.path(index))));
    // A push names its URL, which may hold a token.
    List<String> arguments =
        given.stream().map(word -> word.replaceFirst("^(https?://)[^/]*@", "$1")).toList();
    try {
      if (!edits) {
        return ordinary(request, program.apply(arguments), input, run);
      }
      return exchange.edit(
          request.directory().resolve(OsText.path(arguments.get(0))),
          copy -> {
            List<String> onCopy = new ArrayList<>(arguments);
            onCopy.set(0, OsText.of(copy));
            return ordinary(request, program.apply(onCopy), input, run);
          });
    } finally {
      run.setAside().restore(gate.shared.pins()::hold);
    }
  }

  /** Serves a repository by path, with the command's own rights and the host's own git. */
  private int serve(ShimRequest request) throws IOException {
    List<String> real =
        Lists.concat(
            List.of(
                OsText.of(gate.call.git().program()), request.name().substring("git-".length())),
            request.arguments());
    Map<String, String> environment = new HashMap<>(gate.call.launcher().environment());
    GitVariables.copy(request.environment(), Pattern.compile("GIT_PROTOCOL"), environment);
    Launch usual =
        gate.call.launcher().launch(request.command(real, environment, request.directory()));
    LaunchCallbacks watched = usual.callbacks();
    LaunchCallbacks ungated =
        new LaunchCallbacks(watched.denials(), watched.changes(), watched.programs(), null);
    return request.await(gate.call.launcher().start(usual.withCallbacks(ungated)));
  }

  private int ordinary(
      ShimRequest request, List<String> argv, Descriptor input, @Nullable HookRun hook)
      throws IOException {
    Map<String, String> environment = gate.environmentOf(invocation.request());
    environment
        .keySet()
        .removeAll(
            Set.of("GIT_DIR", "GIT_WORK_TREE", LaunchCallbacks.GateEndpoint.ADDRESS_VARIABLE));
    GitVariables.copy(request.environment(), TOLD, environment);
    if (plan.arguments.name().equals("receive-pack")) {
      environment.put("GIT_DIR", ".");
      // Its caller is the gated git that pushes.
      GitVariables.maskTokens(environment);
    }
    if (":".equals(request.environment().get("GIT_EDITOR"))) {
      environment.put("GIT_EDITOR", ":");
    }
    // The caller may have come by /usr/bin/git, with a PATH of its own.
    environment.merge(
        "PATH", OsText.of(gate.shared.links().forCommands()), (rest, shim) -> shim + ":" + rest);
    Launch usual =
        gate.call.launcher().launch(request.command(argv, environment, request.directory(), input));
    List<Path> places = new ArrayList<>(exchange.places());
    if (hook != null && plan.arguments.name().equals("commit")) {
      // lint-staged keeps the changes that are not staged here, a name that means nothing to git.
      places.add(invocation.repository().gitDirectory().resolve("lint-staged_unstaged.patch"));
    }
    HelperWrites files = new HelperWrites(places);
    LaunchCallbacks watched = usual.callbacks();
    LaunchCallbacks callbacks =
        new LaunchCallbacks(
            watched.denials(),
            FilteredWatcher.outside(files, watched.changes()),
            watched.programs(),
            gate.shared.router().apply(gate, hook));
    return request.await(
        gate.call
            .launcher()
            .start(usual.withFiles(usual.files().with(files)).withCallbacks(callbacks)));
  }
}
