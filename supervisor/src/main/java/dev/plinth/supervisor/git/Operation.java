package dev.plinth.supervisor.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.call.CallSetup;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.repository.Made;
import dev.plinth.supervisor.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One changing command: vetted, planned, put to the table, run, and remembered, in that order. */
record Operation(Scene scene, Arguments arguments) {
  int run() throws IOException {
    if (arguments.subcommand().equals("config") && ConfigWrites.changesNothing(scene, arguments)) {
      return 0;
    }
    admit(scene);
    requireDataOutOfReach();
    return arguments.name().equals("submodule.update")
        ? Submodules.update(scene, arguments)
        : runOnce();
  }

  /** Refuses what no repository's state could make acceptable. */
  static void admit(Scene scene) {
    CallSetup call = scene.gate().call;
    if (call.readOnly() || Row.ROUTINE.in(call.mode()) == Row.Cell.NEVER) {
      throw new Refusal(
          "git.read-only",
          "git changes nothing in plan mode, or in a command that runs as a safe read",
          "Run it as a command of its own, in a mode that allows changes.");
    }
    Variables.vet(scene.line());
    // The profile's deny rules saw an alias, if one was used, and not what it stands for.
    List<String> argv = Words.concat(List.of("git"), scene.line().words());
    Oversight.ProgramRules rules =
        call.launch(scene.request().command(argv, Map.of(), scene.directory()))
            .oversight()
            .programs();
    Denial denial = rules == null ? null : rules.judge(argv, scene.directory());
    if (denial != null) {
      throw new Refusal(denial.rule(), denial.reason(), denial.remedy());
    }
  }

  /** Git spares only the name .git, and these two write files that no plan lists. */
  private void requireDataOutOfReach() {
    Path root = scene.repository().root();
    Path data = scene.repository().commonDirectory();
    if (arguments.name().matches("apply|clean")
        && data.startsWith(root)
        && !data.startsWith(root.resolve(".git"))) {
      throw new Refusal(
          "git.place",
          "git would take its own data in " + OsText.of(data) + " for working files",
          "Use rm, or git apply without --index and then git add.");
    }
  }

  int runOnce() throws IOException {
    Repository repository = scene.repository();
    Made made = Made.in(repository);
    if (arguments.subcommand().equals("config")) {
      ConfigWrites.vet(scene, arguments, made);
    }
    Plan plan = Planner.plan(scene, arguments, made);
    boolean mayBranch = arguments.name().equals("commit") && scene.state("MERGE_HEAD") == null;
    if (Consent.obtain(scene, plan.needs, mayBranch)) {
      int status = branchFirst(made);
      return status == 0 ? runOnce() : status;
    }
    return carryOut(plan, made);
  }

  private int branchFirst(Made made) throws IOException {
    String name = "plinth/" + scene.gate().call.callId();
    Arguments creation = Arguments.parse("switch", List.of("--create", name));
    return carryOut(Planner.plan(scene, creation, made), made);
  }

  private int carryOut(Plan plan, Made made) throws IOException {
    Repository repository = scene.repository();
    boolean whole = made.wholeRepository();
    BooleanSupplier alone = scene.gate().shared.traffic().watch();
    String head = repository.idOf("HEAD");
    String stash = repository.idOf("refs/stash");
    Collection<String> tips =
        plan.bases == null ? List.of() : repository.refsUnder(History.HEADS).values();
    GatedGit git = new GatedGit(scene, plan, Remotes.isPersonsChoice(scene, arguments, made));
    int status = git.run();
    List<String> commits = new ArrayList<>(newCommits(plan, head, tips, alone, status));
    String stashed = repository.idOf("refs/stash");
    if (arguments.name().matches("stash\\.(push|save|store)")
        && stashed != null
        && !stashed.equals(stash)) {
      if (plan.ownWork) {
        commits.add(stashed);
      }
      if (scene.hook() != null) {
        scene.hook().noteBackup(stashed);
      }
    }
    Made.update(
        repository,
        now -> {
          commits.forEach(now::noteCommit);
          plan.ownBranches.forEach(now::noteBranch);
          if (status == 0) {
            git.push().note(now);
          }
          if (whole) {
            now.noteRepository();
          }
        });
    return status;
  }

  /** A hook or an editor can move HEAD to someone's commit, so what existed before is left out. */
  private List<String> newCommits(
      Plan plan,
      @Nullable String before,
      Collection<String> tips,
      BooleanSupplier alone,
      int status) {
    String head = scene.repository().idOf("HEAD");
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
    return scene.query().list("\n", listing);
  }
}
