package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitCall;
import dev.plinth.supervisor.features.git.context.GitHooks;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitVariables;
import dev.plinth.supervisor.features.git.plan.CommittedEdits;
import dev.plinth.supervisor.features.git.plan.ConfigWrites;
import dev.plinth.supervisor.features.git.plan.GitAction;
import dev.plinth.supervisor.features.git.plan.GitApproval;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.plan.HistoryPlanner;
import dev.plinth.supervisor.features.git.plan.Planner;
import dev.plinth.supervisor.features.git.plan.RemotePlanner;
import dev.plinth.supervisor.features.git.run.GatedGit;
import dev.plinth.supervisor.features.git.run.GitGate;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.workspace.history.GitRecorder;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One changing command: vetted, planned, approved, run, and remembered, in that order. */
record GitOperation(GitGate gate, GitInvocation invocation, GitArguments arguments) {
  int run() throws IOException {
    if (arguments.subcommand().equals("config")
        && ConfigWrites.changesNothing(invocation, arguments)) {
      if (GitConfig.normalised(arguments.operand(0, "")).equals("core.hookspath")) {
        gate.decoys.expectReinstall(LinkResolver.resolve(GitHooks.directory(invocation)));
      }
      return 0;
    }
    admit(invocation);
    if (arguments.subcommand().matches("apply|clean|bisect")) {
      requireDataOutOfReach();
    }
    return switch (arguments.name()) {
      case "submodule.update" -> Submodules.update(gate, invocation, arguments);
      case "submodule.add" -> Submodules.add(gate, invocation, arguments);
      default -> runOnce();
    };
  }

  /** Refuses what no repository's state could make acceptable. */
  static void admit(GitInvocation invocation) {
    GitCall call = invocation.call();
    if ((call.admitted().readOnly() && !fetchesObjects(invocation.line()))
        || GitAction.ROUTINE.in(call.admitted().mode()) == GitAction.Treatment.NEVER) {
      throw new GitDenied(
          "git.read-only",
          "git changes nothing in plan mode, or in a command that runs as a safe read",
          "Run it as a command of its own, in a mode that allows changes.");
    }
    GitVariables.vet(invocation.line());
    // The profile's deny rules saw an alias, if one was used, and not what it stands for.
    List<String> argv = Lists.concat(List.of("git"), invocation.line().words());
    LaunchCallbacks.ProgramRules rules =
        call.launcher()
            .launch(invocation.request().command(argv, Map.of(), invocation.directory()))
            .callbacks()
            .programs();
    Denial denial = rules == null ? null : rules.judge(argv);
    if (denial != null) {
      throw new GitDenied(denial.rule(), denial.reason(), denial.remedy());
    }
  }

  /** Whether it is the fetch by which a read in a partial clone gets the objects that it lacks. */
  private static boolean fetchesObjects(GitLine line) {
    return String.join(" ", line.words())
        .matches(
            "fetch [\\w.][\\w.-]* --no-tags --no-write-fetch-head --recurse-submodules=no"
                + " --filter=\\S+ --stdin( --quiet)?");
  }

  /** Git spares only the name .git, and some commands write files that no plan lists. */
  private void requireDataOutOfReach() {
    Path root = invocation.repository().root();
    Path data = invocation.repository().commonDirectory();
    if (data.startsWith(root) && !data.startsWith(root.resolve(".git"))) {
      throw new GitDenied(
          "git.place",
          "git would take its own data in " + OsText.of(data) + " for working files",
          "Use rm, or git apply without --index and then git add.");
    }
  }

  int runOnce() throws IOException {
    Repository repository = invocation.repository();
    OwnershipRecord made = OwnershipRecord.in(repository);
    GitPlan plan = Planner.plan(invocation, arguments, made);
    if (plan.watchesFiles) {
      requireDataOutOfReach();
    }
    boolean mayBranch = arguments.name().equals("commit") && invocation.state("MERGE_HEAD") == null;
    if (GitApproval.obtain(invocation, plan.needs, mayBranch)) {
      int status = branchFirst(made);
      return status == 0 ? runOnce() : status;
    }
    return carryOut(plan, made);
  }

  private int branchFirst(OwnershipRecord made) throws IOException {
    String name = "plinth/" + gate.call.admitted().callId();
    GitArguments creation = GitArguments.parse("switch", List.of("--create", name));
    return carryOut(Planner.plan(invocation, creation, made), made);
  }

  private int carryOut(GitPlan plan, OwnershipRecord made) throws IOException {
    Repository repository = invocation.repository();
    boolean whole = made.wholeRepository();
    BooleanSupplier alone = gate.shared.runs().watch();
    String head = repository.idOf("HEAD");
    String stash = repository.idOf("refs/stash");
    Collection<String> tips =
        plan.bases == null ? List.of() : repository.refsUnder(HistoryPlanner.HEADS).values();
    GatedGit git =
        new GatedGit(
            gate, invocation, plan, RemotePlanner.isPersonsChoice(invocation, arguments, made));
    String remote = plan.chosenRemote;
    // Git may fail, or be killed, after it has written the config. It takes no name with a line
    // end.
    if (remote != null && remote.matches("[^\\r\\n]+")) {
      OwnershipRecord.update(repository, now -> now.noteRemote(remote));
    }
    GitRecorder.Run recorded = gate.keeping.begin(repository);
    int status;
    try {
      status = git.run();
    } finally {
      recorded.end(ref -> plan.branches.contains(ref.replaceFirst("^" + HistoryPlanner.HEADS, "")));
    }
    if (invocation.hook() != null) {
      invocation.hook().setAside().noteCleared();
    }
    if (status == 0) {
      git.push()
          .pushed()
          .forEach(it -> gate.keeping.pushed(repository, it.remote(), it.ref(), it.id()));
      noteTrees(plan);
    }
    List<String> commits = new ArrayList<>(newCommits(plan, head, tips, alone, status));
    List<String> withEdits =
        !commits.isEmpty() && new CommittedEdits(invocation, plan, made).areIn(head, commits.get(0))
            ? List.copyOf(commits)
            : List.of();
    String stashed = repository.idOf("refs/stash");
    if (arguments.name().matches("stash\\.(push|save|store)")
        && stashed != null
        && !stashed.equals(stash)) {
      if (plan.ownWork) {
        commits.add(stashed);
      }
      if (invocation.hook() != null) {
        invocation.hook().noteBackup(stashed);
      }
    }
    // Without the broker, every file counts as someone's.
    boolean keepsEdits =
        gate.call.hasBroker()
            && (!withEdits.isEmpty()
                || (!plan.ownWork && stashed != null && !stashed.equals(stash)));
    OwnershipRecord.update(
        repository,
        now -> {
          commits.forEach(now::noteCommit);
          withEdits.forEach(now::noteEdits);
          plan.ownBranches.forEach(now::noteBranch);
          if (status == 0) {
            git.push().note(now);
            plan.notes.forEach(note -> note.accept(now));
          }
          if (keepsEdits) {
            now.noteOthersWork();
          } else if (whole) {
            now.noteRepository();
          }
        });
    return status;
  }

  private static void noteTrees(GitPlan plan) throws IOException {
    for (Path tree : plan.makesTree ? plan.trees : Set.<Path>of()) {
      Repository linked = Repository.enclosing(tree);
      if (linked != null && linked.root().equals(tree)) {
        OwnershipRecord.update(linked, OwnershipRecord::noteTree);
      }
    }
  }

  /** A hook or an editor can move HEAD to someone's commit, so what existed before is left out. */
  private List<String> newCommits(
      GitPlan plan,
      @Nullable String before,
      Collection<String> tips,
      BooleanSupplier alone,
      int status) {
    String head = invocation.repository().idOf("HEAD");
    if (plan.bases == null || head == null || head.equals(before) || status < 0) {
      return List.of();
    }
    if (plan.arguments.name().equals("commit") && (status != 0 || alone.getAsBoolean())) {
      return status == 0 ? List.of(head) : List.of();
    }
    List<String> listing =
        new ArrayList<>(
            List.of("rev-list", "--ignore-missing", head, "--not", "--remotes", "--tags"));
    listing.addAll(new HashSet<>(tips));
    listing.addAll(plan.bases);
    if (before != null) {
      listing.add(before);
    }
    listing.add("--");
    return invocation.query().list("\n", listing);
  }
}
