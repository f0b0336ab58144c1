package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.GitLocations;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.Allowlist;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.context.GitVariables;
import dev.plinth.supervisor.features.git.plan.ConfigWrites;
import dev.plinth.supervisor.features.git.plan.GitAction;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Stage;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.pipeline.bash.BashReader;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.workspace.repository.BranchPolicy;
import dev.plinth.supervisor.workspace.repository.DefaultBranches;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Foretells what the gate will refuse or ask about, where a call's text and the refs tell. */
public final class GitForecast {
  private static final Pattern STAGES = Pattern.compile("add|stage|rm|mv|fetch");
  private static final String UNKNOWN = "?";

  private final Decision decision;
  private final Profile profile;
  private final FileRules files;
  private final Path home;

  /** Whether the repositories are still as they are on disk, when the next step runs. */
  private boolean unchanged = true;

  private GitForecast(Decision decision, Profile profile, FileRules files, Path home) {
    this.decision = decision;
    this.profile = profile;
    this.files = files;
    this.home = home;
  }

  /** The pipeline's decision, made stricter where the gate would be. */
  public static Decision refine(
      Decision decision, Call call, Profile profile, FileRules files, Path home) {
    if (call.tool() != Tool.SH
        || decision.verdict() == Verdict.DENY
        || !call.subject().contains("git")) {
      return decision;
    }
    GitForecast forecast = new GitForecast(decision, profile, files, home);
    Decision strictest = decision;
    try {
      Surroundings where = new Surroundings(home, files.workspace(), Map.of());
      for (CommandStep step :
          new BashReader().script(call.subject(), call.directory(), where).steps()) {
        Decision own = forecast.of(step);
        if (own.verdict().compareTo(strictest.verdict()) > 0) {
          strictest = own;
        }
      }
    } catch (TooComplexException | PlinthException unreadable) {
      // The gate still judges each command when it runs.
    }
    return strictest;
  }

  private Decision of(CommandStep step) {
    if (step.words().isEmpty() || !step.program().equals("git") || step.directory() == null) {
      return decision;
    }
    List<String> words =
        step.words().stream().skip(1).map(it -> it.isFixed() ? it.text() : UNKNOWN).toList();
    GitLine line = GitLine.parse(step.directory(), Map.of(), words);
    if (line.onlyReads()) {
      return decision;
    }
    boolean asOnDisk = unchanged;
    unchanged &= STAGES.matcher(line.name()).matches();
    Path directory = LinkResolver.resolve(line.directory());
    Repository repository = Files.isDirectory(directory) ? Repository.enclosing(directory) : null;
    Zone zone = files.zoneOf(OsText.of(directory));
    if (repository == null
        || (zone != Zone.WORKSPACE && zone != Zone.GRANTED)
        || !line.variables().isEmpty()
        || line.name().matches("init|clone")
        || !(Allowlist.knows(line.name()) || line.name().contains("."))) {
      return decision;
    }
    try {
      GitVariables.vet(line);
      GitArguments arguments = line.arguments();
      // A message that the shell fills in changes nothing about what is asked.
      int messages =
          Collections.frequency(arguments.options(), new GitArguments.Given("--message", UNKNOWN));
      return asOnDisk && Collections.frequency(arguments.all(), UNKNOWN) <= messages
          ? of(arguments, repository, step)
          : decision;
    } catch (GitDenied refusal) {
      Denial denial = refusal.of(step.toString());
      return with(Verdict.DENY, denial.rule(), denial.reason(), denial.remedy());
    }
  }

  private Decision of(GitArguments arguments, Repository repository, CommandStep step) {
    OwnershipRecord made = OwnershipRecord.in(repository);
    List<GitConfig.Entry> config =
        GitLocations.entriesIn(new Surroundings(home, repository.root(), Map.of()));
    if (arguments.subcommand().equals("config")) {
      String key = GitConfig.normalised(arguments.operand(0, ""));
      if (config.contains(new GitConfig.Entry(key, arguments.operand(1, "")))) {
        return decision;
      }
      ConfigWrites.vet(arguments, step.toString());
    }
    if (arguments.name().matches("config.*|remote\\.(add|set-url)|sparse-checkout.*")
        && !made.repository()) {
      return with(
          Verdict.ASK, GitAction.CHANGE_CONFIG, "change the config of the person's repository");
    }
    String branch = repository.currentBranch();
    if (branch == null
        || !arguments.name().matches("commit|cherry-pick|revert|am")
        || arguments.has(
            "--dry-run", "--short", "--porcelain", "--long", "--no-commit", "--abort", "--quit")) {
      return decision;
    }
    BranchPolicy policy = new BranchPolicy(profile);
    boolean isDefault = new DefaultBranches(repository, config).include(branch, made::branch);
    String head = repository.idOf("HEAD");
    if (arguments.has("--amend")
        && head != null
        && !made.commit(head)
        && (isDefault || !policy.rewrites(branch))) {
      return with(
          Verdict.DENY,
          GitAction.REWRITE_OTHERS_COMMITS,
          "rewrite a commit that Plinth did not make");
    }
    return isDefault && !policy.commits(branch) && !(made.repository() && made.branch(branch))
        ? with(
            Verdict.ASK, GitAction.COMMIT_ON_DEFAULT_BRANCH, "change the default branch " + branch)
        : decision;
  }

  private Decision with(Verdict verdict, GitAction action, String what) {
    return with(verdict, action.rule, "it would " + what, action.remedy());
  }

  private Decision with(Verdict verdict, String rule, String reason, String remedy) {
    return new Decision(
        verdict,
        verdict == Verdict.DENY ? Stage.DENY : Stage.ASK,
        rule,
        reason,
        remedy,
        decision.effect(),
        decision.shown(),
        List.of(),
        decision.temporaryAccess(),
        Set.of(),
        List.of());
  }
}
