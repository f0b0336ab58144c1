package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.plan.ConfigWrites;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.features.git.run.GatedGit;
import dev.plinth.supervisor.features.git.run.GitGate;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs git init or git clone where the floor would refuse the new {@code .git}. */
record NewRepository(GitGate gate, ShimRequest request, GitLine line, Path root) {
  private static final Pattern TAKES_VALUE =
      Pattern.compile(
          "-[bocju]|--(branch|initial-branch|origin|config|jobs|depth|filter|template|reference"
              + "|upload-pack|separate-git-dir|shallow-since|shallow-exclude|object-format|ref-format|revision)");

  /** Where the repository would be. It takes any option, since one in temp needs no vetting. */
  static Path destination(GitLine line) {
    String name = nameOf(line.words().get(0), operandsOf(line), isBare(line));
    return LinkResolver.resolve(line.directory().resolve(OsText.path(name)));
  }

  /** The git directory that GIT_DIR or GIT_WORK_TREE asks for, or null if they change nothing. */
  static @Nullable Path otherGitDirectory(GitLine line, Path destination) {
    String data = line.variables().get("GIT_DIR");
    String tree = line.variables().get("GIT_WORK_TREE");
    if (line.words().get(0).equals("clone")) {
      // It ignores GIT_DIR, and with a tree elsewhere makes the destination its git directory.
      return tree == null || isBare(line) ? null : destination;
    }
    // Init enters the destination before it reads either.
    Function<String, Path> place =
        name -> LinkResolver.resolve(destination.resolve(OsText.path(name)));
    Path usual = place.apply(isBare(line) ? "." : ".git");
    boolean overridden = isBare(line) && !operandsOf(line).isEmpty();
    Path named = data == null || overridden ? usual : place.apply(data);
    return named.equals(usual) && (tree == null || place.apply(tree).equals(destination))
        ? null
        : named;
  }

  private static List<String> operandsOf(GitLine line) {
    List<String> operands = new ArrayList<>();
    List<String> words = line.words();
    for (int at = 1; at < words.size(); at++) {
      if (!words.get(at).startsWith("-") && !TAKES_VALUE.matcher(words.get(at - 1)).matches()) {
        operands.add(words.get(at));
      }
    }
    return operands;
  }

  private static boolean isBare(GitLine line) {
    return line.words().contains("--bare") || line.words().contains("--mirror");
  }

  int make() throws IOException {
    GitArguments given = line.arguments();
    Path data = root.resolve(".git");
    Repository repository = new Repository(root, data, data, gate.call.git().program());
    GitInvocation invocation = gate.unboundInvocation(request, line, repository, null);
    GitOperation.admit(invocation);
    boolean cloning = given.name().equals("clone");
    boolean bare = given.has("--bare", "--mirror");
    String name = nameOf(given.name(), given.all(), bare);
    if (!invocation.resolve(name).equals(root) || (cloning && given.all().isEmpty())) {
      throw new GitDenied(
          "git.option", "it is unclear where the repository goes", "Give each option on its own.");
    }
    ConfigWrites.vetNew(given);
    gate.call.paths().requireWorkTreePlace(root);
    if (bare) {
      return new NewBareRepository(gate, request, line, root).make(given, name);
    }
    boolean empty = TrackedSettings.isEmpty(root);
    // Gated git writes through no link, so it is told the real path if that differs.
    boolean direct = invocation.directory().resolve(OsText.path(name)).normalize().equals(root);
    GitArguments arguments = given.withOperand(cloning ? 1 : 0, direct ? name : OsText.of(root));
    // A local clone would copy files from a repository that a command may have built by hand.
    GitPlan plan =
        new GitPlan(
            cloning ? arguments.without("--recurse-submodules").with("--no-local") : arguments);
    plan.trees.add(root);
    plan.fresh = !Files.exists(data, LinkOption.NOFOLLOW_LINKS);
    if (!plan.fresh) {
      invocation.environment().put("GIT_TEMPLATE_DIR", "");
    }
    int status = new GatedGit(gate, invocation, plan, false).run();
    if (plan.fresh && Files.isDirectory(data)) {
      OwnershipRecord.update(
          repository, made -> note(made, empty, cloning ? null : repository.currentBranch()));
    }
    if (status != 0 || !given.has("--recurse-submodules")) {
      return status;
    }
    List<String> options = new ArrayList<>(List.of("--init", "--recursive"));
    if (given.has("--quiet")) {
      options.add("--quiet");
    }
    if (given.has("--shallow-submodules")) {
      options.add("--depth=1");
    }
    return Submodules.update(
        gate, gate.moveTo(invocation, repository), GitArguments.parse("submodule.update", options));
  }

  private static void note(OwnershipRecord made, boolean wasEmpty, @Nullable String firstBranch) {
    made.noteRepository();
    if (wasEmpty) {
      made.noteTree();
    }
    if (firstBranch != null) {
      made.noteBranch(firstBranch);
    }
  }

  static String nameOf(String subcommand, List<String> operands, boolean bare) {
    if (operands.isEmpty()) {
      return ".";
    }
    if (subcommand.equals("init") || operands.size() > 1) {
      return operands.get(operands.size() - 1);
    }
    return operands.get(0).replaceFirst("(/*\\.git|\\.bundle)?/*$", "").replaceFirst(".*[/:]", "")
        + (bare ? ".git" : "");
  }
}
