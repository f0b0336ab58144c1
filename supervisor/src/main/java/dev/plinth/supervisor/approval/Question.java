package dev.plinth.supervisor.approval;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a person is asked. All text is raw: whoever shows it makes it safe.
 *
 * @param subject the exact command, path or host
 * @param effect the class of effect, in a word or two
 * @param grants what a remembered answer covers
 * @param details further lines, such as the files at stake or the access that approval gives
 * @param edit a change to show as a diff
 * @param alternative another offer, such as "make a branch first"
 */
public record Question(
    String tool,
    String subject,
    String reason,
    String effect,
    Memory memory,
    List<Grant> grants,
    List<String> details,
    @Nullable Edit edit,
    @Nullable String alternative) {

  /** How long an approval may last. */
  public enum Memory {
    /** It is asked every time. */
    NEVER,
    /** Any approval lasts for the session, and the prompt says so. */
    ONCE_PER_SESSION,
    /** The person chooses: once, for the session or always. */
    CHOSEN
  }

  /** A file's text before and after. */
  public record Edit(String path, String before, String after) {}

  /** A question that is asked every time. */
  public static Question of(String tool, String subject, String reason, String effect) {
    List<Grant> itself = List.of(new Grant(tool, subject));
    return new Question(tool, subject, reason, effect, Memory.NEVER, itself, List.of(), null, null);
  }

  public Question remembered(Memory how, List<Grant> covered) {
    return new Question(tool, subject, reason, effect, how, covered, details, edit, alternative);
  }

  public Question withDetails(List<String> lines) {
    return new Question(tool, subject, reason, effect, memory, grants, lines, edit, alternative);
  }

  public Question withEdit(Edit change) {
    return new Question(
        tool, subject, reason, effect, memory, grants, details, change, alternative);
  }

  public Question withAlternative(String offer) {
    return new Question(tool, subject, reason, effect, memory, grants, details, edit, offer);
  }
}
