package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Asks, once for a command, before it deletes someone's work. */
final class DeletionGuard implements ChangeWatcher {
  static final String RULE = "ask.delete";

  /** A file as it was when it was judged, so that no other can take its place meanwhile. */
  private record Candidate(String path, long version) {
    static Candidate at(String path) {
      FileStat now = FileStat.of(path);
      return new Candidate(path, now == null ? 0 : now.version());
    }
  }

  private final AdmittedCall call;
  private final DataLossCheck lossCheck;
  private final Map<Candidate, CompletableFuture<Boolean>> verdicts = new ConcurrentHashMap<>();
  private volatile @Nullable CompletableFuture<Answer> answer;

  DeletionGuard(AdmittedCall call, DataLossCheck lossCheck) {
    this.call = call;
    this.lossCheck = lossCheck;
  }

  @Override
  public Review review(FileChange change) {
    String path = change.path();
    if (change.kind() != FileChange.Kind.DELETE
        || change.directory()
        || isApproved()
        || !ChangeTracker.covers(call, path)
        || lossCheck.isPlainlyFree(path)) {
      if (!verdicts.isEmpty()) {
        verdicts.keySet().removeIf(candidate -> candidate.path().equals(path));
      }
      return Review.PROCEED;
    }
    Candidate candidate = Candidate.at(path);
    CompletableFuture<Boolean> isWork = verdicts.computeIfAbsent(candidate, this::assess);
    if (!isWork.isDone()) {
      return new Review.Wait(isWork);
    }
    CompletableFuture<Answer> asked = isWork.join() ? ask(path) : null;
    if (asked != null && !asked.isDone()) {
      return new Review.Wait(asked);
    }
    verdicts.remove(candidate);
    return asked == null || asked.join().isYes() ? Review.PROCEED : refusal(path, asked.join());
  }

  synchronized void forgetAnswer() {
    answer = null;
  }

  boolean isApproved() {
    CompletableFuture<Answer> asked = answer;
    return asked != null && asked.getNow(Answer.NO).isYes();
  }

  /** Off the broker's thread, since it may start git or read a large file. */
  private CompletableFuture<Boolean> assess(Candidate candidate) {
    return CompletableFuture.supplyAsync(() -> lossCheck.isWork(candidate.path()), Background::run)
        .exceptionally(failure -> true);
  }

  private synchronized CompletableFuture<Answer> ask(String path) {
    CompletableFuture<Answer> asked = answer;
    if (asked == null) {
      Question question =
          Question.of(
                  "sh",
                  call.subject(),
                  "it is about to delete someone's work",
                  Effect.DELETE.label())
              .withDetails(
                  List.of(
                      path,
                      why() + ".",
                      "Approval covers everything else that this command deletes."));
      asked = call.channel().ask(question).exceptionally(failure -> Answer.NO);
      answer = asked;
    }
    return asked;
  }

  private String why() {
    return lossCheck.hasForgotten()
        ? "commands have made more files here than Plinth remembers, it may be someone's, and git"
            + " cannot restore it"
        : "Plinth's commands did not make it and git cannot restore it";
  }

  private Review refusal(String path, Answer answer) {
    return new Review.Refuse(
        new Denial(
            Denial.Kind.DELETE,
            path,
            RULE,
            why() + ", and " + answer.whyNot(),
            "Leave it or move it aside, or ask the person to delete it."));
  }
}
