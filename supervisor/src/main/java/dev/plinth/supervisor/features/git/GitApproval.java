package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.features.AdmittedCall;
import java.util.Comparator;
import java.util.List;

/** Applies the table to what a command would do, with one prompt at most. */
final class GitApproval {
  /**
   * One thing that a command would do.
   *
   * @param what a clause that follows "it would"
   * @param named what an earlier prompt must have named besides the command, for its yes to count
   */
  record Need(GitAction row, String what, String named) {
    Need(GitAction row, String what) {
      this(row, what, "");
    }
  }

  private GitApproval() {}

  /** Returns true if the person would rather have a branch made first. Refuses without a yes. */
  static boolean obtain(GitInvocation invocation, List<Need> needs, boolean mayOfferBranch) {
    AdmittedCall call = invocation.call().admitted();
    List<Need> open =
        needs.stream()
            .filter(need -> need.row().in(call.mode()) != GitAction.Cell.RUN)
            .sorted(Comparator.comparing(Need::row).reversed())
            .distinct()
            .toList();
    if (open.isEmpty()) {
      return false;
    }
    GitAction row = open.get(0).row();
    String reason = "it would " + open.get(0).what();
    if (row.in(call.mode()) == GitAction.Cell.NEVER) {
      throw new GitDenied(row.rule, reason + ", which no mode allows", row.remedy());
    }
    if (open.stream().allMatch(need -> call.subject().contains(need.named()))
        && wasShown(invocation)) {
      return false;
    }
    Question question =
        Question.of("git", invocation.request().commandLine(), reason, "git")
            .withDetails(
                open.stream().skip(1).map(need -> "It would also " + need.what()).toList());
    if (row.in(call.mode()) == GitAction.Cell.ASK_ONCE) {
      List<Grant> grants = open.stream().map(need -> grant(invocation, need)).distinct().toList();
      question = question.remembered(Question.Memory.ONCE_PER_SESSION, grants);
    } else if (mayOfferBranch && row == GitAction.COMMIT_ON_DEFAULT_BRANCH) {
      question = question.withAlternative("make a branch first");
    }
    Answer answer = call.channel().ask(question).join();
    if (answer == Answer.ALTERNATIVE && question.alternative() != null) {
      return true;
    }
    if (!answer.isYes()) {
      throw new GitDenied(row.rule, reason + ", and " + answer.whyNot(), row.remedy());
    }
    return false;
  }

  /** Whether the person has said yes to a prompt in which they could read this very command. */
  static boolean wasShown(GitInvocation invocation) {
    AdmittedCall call = invocation.call().admitted();
    if (!call.approved() || invocation.hook() != null) {
      return false;
    }
    return new PromptMatcher(invocation).matches();
  }

  private static Grant grant(GitInvocation invocation, Need need) {
    return need.row() == GitAction.MAKE_OR_PUSH_OWN_BRANCH
        ? new Grant("git", "make and push branches")
        : new Grant(
            "git", need.what() + " in " + OsText.of(invocation.repository().commonDirectory()));
  }
}
