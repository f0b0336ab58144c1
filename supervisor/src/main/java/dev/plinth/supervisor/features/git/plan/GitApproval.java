package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import java.util.Comparator;
import java.util.List;

/** Gets approval for what a command would do, with one prompt at most. */
public final class GitApproval {
  /**
   * One thing that a command would do.
   *
   * @param what a clause that follows "it would"
   * @param named what an earlier prompt must have named besides the command, for its approval to
   *     count
   */
  public record Need(GitAction action, String what, String named) {
    public Need(GitAction action, String what) {
      this(action, what, "");
    }
  }

  private GitApproval() {}

  /** Returns true if the person would rather have a branch made first. Refuses if unapproved. */
  public static boolean obtain(GitInvocation invocation, List<Need> needs, boolean mayOfferBranch) {
    AdmittedCall call = invocation.call().admitted();
    List<Need> open =
        needs.stream()
            .filter(need -> need.action().in(call.mode()) != GitAction.Treatment.RUN)
            .sorted(Comparator.comparing(Need::action).reversed())
            .distinct()
            .toList();
    if (open.isEmpty()) {
      return false;
    }
    GitAction action = open.get(0).action();
    String reason = "it would " + open.get(0).what();
    if (action.in(call.mode()) == GitAction.Treatment.NEVER) {
      throw new GitDenied(action.rule, reason + ", which no mode allows", action.remedy());
    }
    if (open.stream().allMatch(need -> call.subject().contains(need.named()))
        && wasShown(invocation)) {
      return false;
    }
    Question question =
        Question.of("git", invocation.request().commandLine(), reason, "git")
            .withDetails(
                open.stream().skip(1).map(need -> "It would also " + need.what()).toList());
    if (open.stream()
            .allMatch(need -> need.action() == action && call.subject().contains(need.named()))
        && isInText(invocation)
        && call.channel().approvedBeforehand(action.rule, question)) {
      return false;
    }
    if (action.in(call.mode()) == GitAction.Treatment.ASK_ONCE) {
      List<Grant> grants = open.stream().map(need -> grant(invocation, need)).distinct().toList();
      question = question.remembered(Question.Memory.ONCE_PER_SESSION, grants);
    } else if (mayOfferBranch && action == GitAction.COMMIT_ON_DEFAULT_BRANCH) {
      question = question.withAlternative("make a branch first");
    }
    Answer answer = call.channel().ask(question).join();
    if (answer == Answer.ALTERNATIVE && question.alternative() != null) {
      return true;
    }
    if (!answer.isYes()) {
      throw new GitDenied(action.rule, reason + ", and " + answer.whyNot(), action.remedy());
    }
    return false;
  }

  /** Whether the person has approved a prompt in which they could read this very command. */
  public static boolean wasShown(GitInvocation invocation) {
    return invocation.call().admitted().approved() && isInText(invocation);
  }

  private static boolean isInText(GitInvocation invocation) {
    return invocation.hook() == null && new PromptMatcher(invocation).matches();
  }

  private static Grant grant(GitInvocation invocation, Need need) {
    return need.action() == GitAction.MAKE_OR_PUSH_OWN_BRANCH
        ? new Grant("git", "make and push branches")
        : new Grant(
            "git", need.what() + " in " + OsText.of(invocation.repository().commonDirectory()));
  }
}
