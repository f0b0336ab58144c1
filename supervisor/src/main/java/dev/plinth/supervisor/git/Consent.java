package dev.plinth.supervisor.git;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.call.CallSetup;
import java.util.Comparator;
import java.util.List;

/** Applies the table to what a command would do, with one prompt at most. */
final class Consent {
  /**
   * One thing that a command would do.
   *
   * @param what a clause that follows "it would"
   * @param named what an earlier prompt must have named besides the command, for its yes to count
   */
  record Need(Row row, String what, String named) {
    Need(Row row, String what) {
      this(row, what, "");
    }
  }

  private Consent() {}

  /** Returns true if the person would rather have a branch made first. Refuses without a yes. */
  static boolean obtain(Scene scene, List<Need> needs, boolean mayOfferBranch) {
    CallSetup call = scene.gate().call;
    List<Need> open =
        needs.stream()
            .filter(need -> need.row().in(call.mode()) != Row.Cell.RUN)
            .sorted(Comparator.comparing(Need::row).reversed())
            .distinct()
            .toList();
    if (open.isEmpty()) {
      return false;
    }
    Row row = open.get(0).row();
    String reason = "it would " + open.get(0).what();
    if (row.in(call.mode()) == Row.Cell.NEVER) {
      throw new Refusal(row.rule, reason + ", which no mode allows", row.remedy());
    }
    if (open.stream().allMatch(need -> call.subject().contains(need.named())) && wasShown(scene)) {
      return false;
    }
    Question question =
        Question.of("git", scene.request().commandLine(), reason, "git")
            .withDetails(
                open.stream().skip(1).map(need -> "It would also " + need.what()).toList());
    if (row.in(call.mode()) == Row.Cell.ASK_ONCE) {
      List<Grant> grants = open.stream().map(need -> grant(scene, need)).distinct().toList();
      question = question.remembered(Question.Memory.ONCE_PER_SESSION, grants);
    } else if (mayOfferBranch && row == Row.COMMIT_ON_DEFAULT_BRANCH) {
      question = question.withAlternative("make a branch first");
    }
    Answer answer = call.ask(question).join();
    if (answer == Answer.ALTERNATIVE && question.alternative() != null) {
      return true;
    }
    if (!answer.isYes()) {
      throw new Refusal(row.rule, reason + ", and " + answer.whyNot(), row.remedy());
    }
    return false;
  }

  /** Whether the person has said yes to a prompt in which they could read this very command. */
  static boolean wasShown(Scene scene) {
    CallSetup call = scene.gate().call;
    if (!call.approved() || scene.hook() != null) {
      return false;
    }
    return new Shown(scene).matches();
  }

  private static Grant grant(Scene scene, Need need) {
    return need.row() == Row.MAKE_OR_PUSH_OWN_BRANCH
        ? new Grant("git", "make and push branches")
        : new Grant("git", need.what() + " in " + OsText.of(scene.repository().commonDirectory()));
  }
}
