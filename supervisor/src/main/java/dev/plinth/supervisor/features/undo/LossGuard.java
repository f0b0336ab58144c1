package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.sandbox.ChangeWatcher.Review;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Asks, once for a call, before it changes work that neither undo nor git could bring back. */
final class LossGuard {
  /** By inode, so that a verdict outlasts the command's own writes and covers no other file. */
  private record Candidate(String path, long inode) {}

  private final AdmittedCall call;
  private final String tool;
  private final DataLossCheck lossCheck;
  private final Map<Candidate, CompletableFuture<Boolean>> verdicts = new ConcurrentHashMap<>();
  private @Nullable CompletableFuture<Answer> answer;

  LossGuard(AdmittedCall call, String tool, DataLossCheck lossCheck) {
    this.call = call;
    this.tool = tool;
    this.lossCheck = lossCheck;
  }

  /** {@code loss} says why the file's content is not kept. */
  Review review(String path, String loss) {
    FileStat now = FileStat.of(path);
    if (lossCheck.isOwn(path) && (now == null || !now.isDirectory())) {
      return Review.PROCEED;
    }
    CompletableFuture<Boolean> atStake =
        verdicts.computeIfAbsent(new Candidate(path, now == null ? 0 : now.inode()), this::assess);
    if (!atStake.isDone()) {
      return new Review.Wait(atStake);
    }
    if (!atStake.join()) {
      return Review.PROCEED;
    }
    String why = "undo cannot keep what it holds (" + loss + ") and git cannot restore it";
    CompletableFuture<Answer> asked = ask(path, why);
    if (!asked.isDone()) {
      return new Review.Wait(asked);
    }
    return asked.join().isYes()
        ? Review.PROCEED
        : new Review.Refuse(
            new Denial(
                Denial.Kind.DELETE,
                path,
                DeletionGuard.RULE,
                why + ", and " + asked.join().whyNot(),
                "Write to another name, or ask the person to make or approve the change."));
  }

  synchronized void forgetAnswer() {
    answer = null;
  }

  private CompletableFuture<Boolean> assess(Candidate candidate) {
    return CompletableFuture.supplyAsync(() -> isAtStake(candidate.path()), Background::run)
        .exceptionally(failure -> true);
  }

  private boolean isAtStake(String path) {
    FileStat now = FileStat.of(path);
    return (now != null && now.isDirectory())
        ? !lossCheck.workIn(OsText.path(path)).isEmpty()
        : lossCheck.isOnlyCopy(path);
  }

  private synchronized CompletableFuture<Answer> ask(String path, String why) {
    if (answer == null) {
      Question question =
          Question.of(
                  tool,
                  call.subject(),
                  "it is about to change someone's work for good",
                  Effect.DELETE.label())
              .withDetails(
                  List.of(
                      path,
                      why + ".",
                      "Approval covers everything else that this call changes and undo cannot keep."));
      answer = call.channel().ask(question).exceptionally(failure -> Answer.NO);
    }
    return answer;
  }
}
