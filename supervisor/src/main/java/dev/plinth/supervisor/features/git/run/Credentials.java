package dev.plinth.supervisor.features.git.run;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.GateException;
import dev.plinth.profiles.floor.HelperWrites;
import dev.plinth.profiles.floor.TrustedProgram;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitCall;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitVariables;
import dev.plinth.supervisor.features.git.guards.FilteredWatcher;
import dev.plinth.supervisor.features.git.helpers.GitHelper;
import dev.plinth.supervisor.features.git.helpers.HelperTable;
import dev.plinth.supervisor.features.git.plan.GitApproval;
import dev.plinth.supervisor.features.git.plan.RemotePlanner;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.features.git.shim.Tunnel;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the helpers that sign and sign in. One that is the person's own gets their keys, agents and
 * variables, in a launch that no command can look into and that cannot write git's data. Git itself
 * gets none of them, since it reads whatever file a command names.
 */
record Credentials(
    GitGate gate, GitInvocation invocation, GitArguments arguments, boolean personsRemote) {
  private static final String SCRIPT = "PLINTH_HELPER";

  /** What the call decides, so that the helper finds the proxy and temp. */
  private static final Pattern CALLS = Pattern.compile("TMPDIR|(?i:\\w+_proxy)");

  /** These would point the helper, or a git that it starts, at the repository or at code. */
  private static final Pattern DROPPED =
      Pattern.compile(
          "GIT_(DIR|WORK_TREE|INDEX_FILE)|(OLD)?PWD|BASH_ENV|ENV"
              + "|(DY)?LD_\\w+|PYTHON(PATH|HOME|USERBASE)|NODE_(OPTIONS|PATH)|PERL5(LIB|OPT)|RUBY(LIB|OPT)|CLASSPATH");

  int run(ShimRequest request, GitHelper helper, List<String> given) throws IOException {
    // The gate uses credentials. It never stores or erases them.
    if (helper.kind() == GitHelper.Kind.CREDENTIALS && !given.equals(List.of("get"))) {
      return 0;
    }
    boolean ssh = helper.kind() == GitHelper.Kind.SSH;
    boolean approved = helper.kind() == GitHelper.Kind.SIGNER || mayUseForRemote();
    if (!approved && !ssh) {
      return 1;
    }
    boolean trusted = approved && isPersons(helper);
    // Any process can read a command line, and a helper's may spell out a token.
    List<String> argv =
        Lists.concat(
            List.of("/bin/sh", "-c", "eval \"$" + SCRIPT + "\"", "sh"),
            ssh ? throughProxy(given) : given);
    Map<String, String> environment =
        trusted ? personsEnvironment() : new HashMap<>(gate.call.launcher().environment());
    GitVariables.copy(request.environment(), Pattern.compile("GIT_PROTOCOL"), environment);
    environment.put(SCRIPT, "unset " + SCRIPT + "; " + helper.script() + " \"$@\"");
    Path directory = trusted ? OsText.path("/") : request.directory();
    Launch usual = gate.call.launcher().launch(request.command(argv, environment, directory));
    List<Path> output = signatureFiles(helper, given);
    GateException files = trusted ? new TrustedProgram(gnupgAnd(output)) : new HelperWrites(output);
    LaunchCallbacks watched = usual.callbacks();
    LaunchCallbacks callbacks =
        new LaunchCallbacks(
            watched.denials(),
            FilteredWatcher.outside(files, watched.changes()),
            trusted ? null : watched.programs(),
            descriptor -> gate.serve(descriptor, this::handle));
    NetworkRules network = trusted ? new WithAgents(usual.network(), environment) : usual.network();
    return request.await(
        gate.call
            .launcher()
            .start(
                usual
                    .withFiles(usual.files().with(files))
                    .withNetwork(network)
                    .withCallbacks(callbacks)));
  }

  private void handle(ShimRequest request) throws IOException {
    if (request.name().equals(HelperTable.TUNNEL)) {
      Tunnel.open(request, gate.call.launcher().environment());
    } else {
      gate.runDirectly(request, Map.of());
    }
  }

  private List<String> throughProxy(List<String> given) {
    Path tunnel =
        gate.shared.links().named(List.of(HelperTable.TUNNEL)).resolve(HelperTable.TUNNEL);
    String command = Words.quote(OsText.of(tunnel)).replace("%", "%%") + " %h %p";
    // A shared connection would leave a signed-in socket behind.
    return Lists.concat(
        List.of(
            "-oProxyCommand=" + command,
            "-oControlPath=none",
            "-oBatchMode=yes",
            "-oUpdateHostKeys=no"),
        given);
  }

  /** ssh-keygen writes the signature next to the text, which git has put in its own directory. */
  private List<Path> signatureFiles(GitHelper helper, List<String> given) {
    if (helper.kind() != GitHelper.Kind.SIGNER || !given.contains("sign")) {
      return List.of();
    }
    Path signature = OsText.path(given.get(given.size() - 1) + ".sig");
    return invocation.repository().gitDirectory().equals(signature.getParent())
        ? List.of(signature)
        : List.of();
  }

  private List<Path> gnupgAnd(List<Path> others) {
    String gnupg = gate.call.admitted().callerEnvironment().getOrDefault("GNUPGHOME", "~/.gnupg");
    return Stream.concat(
            others.stream(),
            Stream.of(LinkResolver.resolve(gate.call.expand(gate.call.home(), gnupg))))
        .toList();
  }

  /** Whether nothing that the helper's command names is something that commands can change. */
  private boolean isPersons(GitHelper helper) {
    String script = helper.script().replaceAll("\\$\\{?HOME}?", "~").replaceAll("[;&|()<>=`]", " ");
    for (String word : Words.splitEscaped(script)) {
      // Any other word with a tilde is a pattern or the like.
      boolean inHome = word.matches("~(\\w[\\w.@-]*)?/.*");
      Path root = invocation.repository().root();
      Path path = inHome ? gate.call.expand(root, word) : root.resolve(OsText.path(word));
      boolean isPath = word.startsWith("/") || inHome || (word.contains("/") && Files.exists(path));
      if (isPath && gate.call.paths().isCommandControlled(path)) {
        gate.call
            .channel()
            .hint(
                "git's helper "
                    + word
                    + " can be changed by commands, so it runs without credentials.");
        return false;
      }
    }
    return true;
  }

  private boolean mayUseForRemote() {
    // Any other subcommand connects only to fetch what a partial clone lacks.
    boolean onDemand =
        !arguments
                .subcommand()
                .matches("fetch|push|ls-remote|remote|clone|submodule|lfs|credential")
            && RemotePlanner.isPersonsChoice(
                invocation,
                GitArguments.parse("fetch", List.of()),
                OwnershipRecord.in(invocation.repository()));
    if (personsRemote || onDemand || GitApproval.wasShown(invocation)) {
      return true;
    }
    GitCall call = gate.call;
    String line = invocation.request().commandLine();
    String reason = "it would use your credentials for a remote that you did not configure";
    Grant grant =
        new Grant(
            "git",
            "credentials for "
                + Words.join(arguments.words())
                + " in "
                + OsText.of(invocation.directory()));
    Question question =
        Question.of("git", line, reason, "git")
            .remembered(Question.Memory.ONCE_PER_SESSION, List.of(grant));
    Answer answer = call.channel().ask(question).join();
    if (!answer.isYes()) {
      call.channel()
          .hint(
              "git goes on without credentials: the person did not configure this remote, and "
                  + answer.whyNot()
                  + ".");
    }
    return answer.isYes();
  }

  private Map<String, String> personsEnvironment() {
    Map<String, String> environment = new HashMap<>(gate.call.admitted().callerEnvironment());
    environment
        .keySet()
        .removeIf(name -> DROPPED.matcher(name).matches() || CALLS.matcher(name).matches());
    GitVariables.copy(gate.call.launcher().environment(), CALLS, environment);
    environment.put(
        "PATH",
        gate.call.paths().beyondCommands(environment.getOrDefault("PATH", "/usr/bin:/bin")));
    return environment;
  }

  /** The call's network, and the sockets of the person's agents and keyring. */
  private record WithAgents(NetworkRules usual, Map<String, String> environment)
      implements NetworkRules {
    @Override
    public @Nullable Denial judgeConnect(InetSocketAddress address) {
      return usual.judgeConnect(address);
    }

    @Override
    public @Nullable Denial judgeSocket(String path) {
      return null;
    }

    @Override
    public int divert(InetSocketAddress address) throws IOException {
      return usual.divert(address);
    }

    @Override
    public boolean exposes(int port) {
      return false;
    }

    @Override
    public void listening(InetSocketAddress address) {}

    @Override
    public Openings openAll() {
      Openings open = usual.openAll();
      List<String> agents =
          Stream.concat(
                  Stream.ofNullable(environment.get("SSH_AUTH_SOCK")),
                  Stream.of(environment.get("HOME") + "/.gnupg/S.gpg-agent"))
              .toList();
      return new Openings(open.connect(), Set.of(), Lists.concat(open.sockets(), agents));
    }
  }
}
