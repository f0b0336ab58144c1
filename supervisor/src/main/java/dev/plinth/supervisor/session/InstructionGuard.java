package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Holds a command that changes an instruction file until the person has answered. */
final class InstructionGuard implements ChangeWatcher {
  private static final String RULE = "ask.instructions";

  private final AdmittedCall call;
  private final Predicate<String> liesInOwnClone;
  private final Map<String, CompletableFuture<Answer>> answers = new ConcurrentHashMap<>();

  private InstructionGuard(AdmittedCall call, Predicate<String> liesInOwnClone) {
    this.call = call;
    this.liesInOwnClone = liesInOwnClone;
  }

  static Additions attach(AdmittedCall call, Predicate<String> liesInOwnClone) {
    Additions additions = new Additions();
    if (!call.readOnly()) {
      additions.watchers.add(new InstructionGuard(call, liesInOwnClone));
    }
    return additions;
  }

  @Override
  public Review review(FileChange change) {
    if (change.kind() == FileChange.Kind.DELETE
        && call.files().isRootInstructionFile(change.path())
        && liesInOwnClone.test(change.path())) {
      return Review.PROCEED;
    }
    // The source counts too: moving the file away removes it, and a second name could edit it.
    Review review = reviewAt(change.path(), change);
    String source = change.source();
    if (source != null && review instanceof Review.Proceed) {
      review = reviewAt(source, change);
    }
    if (source != null && review instanceof Review.Proceed && change.directory()) {
      review = reviewMoved(source, change.path());
    }
    boolean exchange = change.kind() == FileChange.Kind.EXCHANGE;
    return source != null && review instanceof Review.Proceed && exchange
        ? reviewMoved(change.path(), source)
        : review;
  }

  @Override
  public void nextToolCall() {
    answers.values().removeIf(CompletableFuture::isDone);
  }

  private Review reviewMoved(String source, String path) {
    try {
      return call.files().instructionFilesMoved(source, path).stream()
          .map(this::review)
          .filter(review -> !(review instanceof Review.Proceed))
          .findFirst()
          .orElse(Review.PROCEED);
    } catch (IOException e) {
      String reason = "it cannot be searched for instruction files";
      String remedy = "Copy the files that you need.";
      return new Review.Refuse(new Denial(Denial.Kind.WRITE, source, RULE, reason, remedy));
    }
  }

  private Review reviewAt(String path, FileChange change) {
    for (Path inner : call.files().rootInstructionFilesIn(path)) {
      if (carries(change, inner)) {
        Review review = review(OsText.of(OsText.path(path).resolve(inner)));
        if (!(review instanceof Review.Proceed)) {
          return review;
        }
      }
    }
    return review(path);
  }

  /** Whether a change to a directory's name brings or takes the file. A link may do so later. */
  private static boolean carries(FileChange change, Path inner) {
    return switch (change.kind()) {
      case WRITE, METADATA -> false;
      case CREATE -> !change.directory();
      case DELETE -> !change.directory() && holds(change.path(), inner);
      case RENAME, EXCHANGE ->
          Stream.of(change.path(), Objects.requireNonNull(change.source()))
              .anyMatch(side -> holds(side, inner));
    };
  }

  private static boolean holds(String directory, Path inner) {
    Path place = OsText.path(directory);
    for (Path name : inner) {
      if (Files.isSymbolicLink(place)) {
        return true;
      }
      place = place.resolve(name);
    }
    // A closed folder may hold it.
    return Files.isDirectory(OsText.path(directory))
        && !Files.notExists(place, LinkOption.NOFOLLOW_LINKS);
  }

  private Review review(String path) {
    if (!call.files().isRootInstructionFile(path) || wasApproved(path)) {
      return Review.PROCEED;
    }
    CompletableFuture<Answer> answer = answers.computeIfAbsent(path, this::ask);
    if (!answer.isDone()) {
      return new Review.Wait(answer);
    }
    if (answer.join().isYes()) {
      return Review.PROCEED;
    }
    String reason = "changing it needs approval, and " + answer.join().whyNot();
    String remedy = "Show the person the change, and let them approve or make it.";
    return new Review.Refuse(new Denial(Denial.Kind.WRITE, path, RULE, reason, remedy));
  }

  private boolean wasApproved(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return call.approved()
        && call.decision().covers(Effect.INSTRUCTIONS)
        && call.subject().contains(name);
  }

  private CompletableFuture<Answer> ask(String path) {
    Effect effect = Effect.INSTRUCTIONS;
    return call.channel()
        .ask(
            Question.of(
                    Tool.WRITE.label(),
                    path,
                    "a running command " + effect.clause(),
                    effect.label())
                .withDetails(List.of("wanted by: " + call.subject())));
  }
}
