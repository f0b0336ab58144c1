package dev.plinth.supervisor.approval;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the person has answered for one session, with the "always" answers of its workspace. */
public final class SessionGrants {
  private final GrantFile file;
  private final Path workspace;
  private final Set<Grant> approved = ConcurrentHashMap.newKeySet();
  private final Set<Grant> no = ConcurrentHashMap.newKeySet();
  private volatile boolean everyShellCall;

  public SessionGrants(GrantFile file, Path workspace) {
    this.file = file;
    this.workspace = workspace;
  }

  /**
   * The session's and the workspace's grants.
   *
   * @param trouble told why the saved ones are left out; they only allow, so that is safe
   */
  public Set<Grant> granted(Consumer<String> trouble) {
    Set<Grant> all = new HashSet<>(approved);
    try {
      file.entries(workspace).forEach(entry -> all.add(entry.grant()));
    } catch (PlinthException e) {
      trouble.accept("saved grants are ignored: " + e.getMessage());
    }
    return all;
  }

  public boolean coversEveryShellCall() {
    return everyShellCall;
  }

  /** The session's own approvals, for people to read. */
  public List<String> allowed() {
    Stream<String> blanket = everyShellCall ? Stream.of("every shell call") : Stream.empty();
    return Stream.concat(blanket, approved.stream().map(Grant::toString).sorted()).toList();
  }

  public List<String> refused() {
    return no.stream().map(Grant::toString).sorted().toList();
  }

  public boolean refuses(Question question) {
    return question.grants().stream().anyMatch(no::contains);
  }

  /** The earlier answer that settles the question, or null if it must be put. */
  public @Nullable Answer recall(Question question) {
    List<Grant> grants = question.grants();
    if (refuses(question)) {
      return Answer.NO_FOR_SESSION;
    }
    if (question.memory() == Question.Memory.NEVER) {
      return null;
    }
    if (everyShellCall && isAboutShell(question)) {
      return Answer.SESSION_SHELL;
    }
    if (grants.isEmpty() || !granted(ignored -> {}).containsAll(grants)) {
      return null;
    }
    return approved.containsAll(grants) ? Answer.SESSION : Answer.ALWAYS;
  }

  /**
   * The answers to offer.
   *
   * @param lasting whether later calls can join the session
   */
  public static List<Answer> choices(Question question, boolean lasting) {
    List<Answer> choices = new ArrayList<>();
    choices.add(
        question.memory() == Question.Memory.ONCE_PER_SESSION ? Answer.SESSION : Answer.ONCE);
    if (question.memory() == Question.Memory.CHOSEN && !question.grants().isEmpty()) {
      choices.addAll(List.of(Answer.SESSION, Answer.ALWAYS));
    }
    if (lasting && isAboutShell(question)) {
      choices.add(Answer.SESSION_SHELL);
    }
    if (question.alternative() != null) {
      choices.add(Answer.ALTERNATIVE);
    }
    choices.addAll(List.of(Answer.NO, Answer.NO_FOR_SESSION, Answer.CANCEL));
    return List.copyOf(choices);
  }

  /**
   * Keeps the answer for as long as it says.
   *
   * @throws PlinthException if an "always" could not be saved
   */
  public void remember(Question question, Answer answer) {
    switch (answer) {
      case SESSION -> approved.addAll(question.grants());
      case SESSION_SHELL -> everyShellCall = true;
      case ALWAYS -> file.add(workspace, question.grants());
      case NO_FOR_SESSION -> no.addAll(question.grants());
      default -> {}
    }
  }

  private static boolean isAboutShell(Question question) {
    return question.memory() == Question.Memory.CHOSEN && question.tool().equals(Tool.SH.label());
  }
}
