package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.shadow.Difference;
import dev.plinth.supervisor.features.undo.shadow.ShadowScope;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Undo's part in one command where there is no broker. Nothing can be asked while it runs, so what
 * cannot be kept is made read-only beforehand, and a deletion of someone's work is told afterwards.
 */
final class ComparedCall {
  private static final int MAX_NAMED = 3;
  private static final int MAX_READ_ONLY = 100;

  final AdmittedCall call;
  final ShadowScope scope;
  private final Comparisons comparisons;
  private final ChangeWatcher report;
  private final boolean deletionApproved;
  private final List<Running> trees = new CopyOnWriteArrayList<>();

  ComparedCall(
      AdmittedCall call, Comparisons comparisons, ChangeWatcher report, boolean deletionApproved) {
    this.call = call;
    this.comparisons = comparisons;
    this.report = report;
    this.deletionApproved = deletionApproved;
    scope = ShadowScope.of(call.files());
  }

  Additions additions() {
    Additions additions = new Additions();
    additions.beforeStart.add(() -> begin(additions.readOnly));
    additions.onStarted.add(trees::add);
    // Asked before the comparison, so that nothing of the call's can come after its last one.
    additions.onEnded.add(() -> comparisons.end(this, hasProcesses()));
    additions.onTreeGone.add(() -> comparisons.end(this, false));
    return additions;
  }

  private boolean hasProcesses() {
    return trees.stream()
        .anyMatch(tree -> !tree.treeGone().isDone() && !tree.processIds().isEmpty());
  }

  private Optional<Denial> begin(List<String> readOnly) {
    Map<String, String> unkept;
    try {
      unkept = comparisons.begin(this);
    } catch (IOException | PlinthException e) {
      report.missed();
      return askToGoWithout(SafeText.line(String.valueOf(e.getMessage())));
    }
    List<String> atStake =
        unkept.keySet().stream()
            .filter(path -> call.mode() != Mode.YOLO && scope.covers(path) && !isApproved(path))
            .toList();
    if (atStake.isEmpty()) {
      return Optional.empty();
    }
    String why = named(atStake) + ": " + SafeText.line(String.valueOf(unkept.get(atStake.get(0))));
    Set<String> held = coarsened(atStake);
    if (held.stream().anyMatch(path -> scope.roots().stream().anyMatch(up -> isAbove(path, up)))) {
      return askToGoWithout(why);
    }
    readOnly.addAll(held);
    call.channel()
        .hint(
            "undo cannot keep %s. So this command cannot change %s. The person can, or can run it with --mode yolo."
                .formatted(why, named(held)));
    return Optional.empty();
  }

  private static boolean isAbove(String folder, String path) {
    return folder.isEmpty() || Subtrees.contains(folder, path);
  }

  /** Approval covers what its prompt showed. */
  private boolean isApproved(String path) {
    return deletionApproved
        && Stream.of(show(path).split("/", -1))
            .anyMatch(name -> !name.isEmpty() && call.subject().contains(name));
  }

  /** Each needs a mount or a rule, so the fullest folders stand in for what they hold. */
  private static Set<String> coarsened(List<String> paths) {
    Set<String> held = new TreeSet<>(paths);
    while (held.size() > MAX_READ_ONLY) {
      Map<String, Integer> counts = new HashMap<>();
      for (String path : held) {
        for (String up = path; !up.isEmpty(); ) {
          up = PathTree.parentOf(up);
          counts.merge(up, 1, Integer::sum);
        }
      }
      int enough = Math.max(2, held.size() / MAX_READ_ONLY);
      String deepest = "";
      for (Map.Entry<String, Integer> folder : counts.entrySet()) {
        if (folder.getValue() >= enough && folder.getKey().length() > deepest.length()) {
          deepest = folder.getKey();
        }
      }
      String chosen = deepest;
      held.removeIf(path -> isAbove(chosen, path));
      held.add(chosen);
    }
    return held;
  }

  private Optional<Denial> askToGoWithout(String cause) {
    String why = "undo cannot keep what it may change (" + cause + ")";
    if (call.mode() == Mode.YOLO) {
      call.channel().hint("undo cannot take back all of this command: " + cause);
      return Optional.empty();
    }
    Question question =
        Question.of(
                "sh",
                call.subject(),
                "it could change someone's work for good",
                Effect.DELETE.label())
            .withDetails(List.of(why + "."));
    Answer answer = call.channel().ask(question).exceptionally(failure -> Answer.NO).join();
    return answer.isYes()
        ? Optional.empty()
        : Optional.of(
            new Denial(
                Denial.Kind.DELETE,
                OsText.of(call.workspace()),
                DeletionGuard.RULE,
                why + ", and " + answer.whyNot(),
                "Ask the person to approve it, to make room for ~/.plinth/undo, or to choose a"
                    + " smaller workspace."));
  }

  /** Tells the report what a journal has taken, and gives the hints about it. */
  List<String> recorded(
      JournalHeader header, Difference difference, List<JournalStep.Kept> losses) {
    List<String> hints = new ArrayList<>();
    Set<String> closed = difference.closed();
    Set<String> present =
        difference.present().stream().map(Difference.Present::path).collect(Collectors.toSet());
    if (header.isOfCommand()) {
      report(difference);
    }
    if (!closed.isEmpty()) {
      report.missed();
      hints.add("undo cannot read " + named(closed) + ", so it may miss changes there.");
    }
    for (JournalStep.Kept lost : losses.subList(0, Math.min(MAX_NAMED, losses.size()))) {
      hints.add("undo could not keep " + show(lost.path()) + ": " + SafeText.line(lost.loss()));
    }
    if (losses.size() > MAX_NAMED) {
      hints.add("undo could not keep further files; `plinth diff --stat` lists them");
    }
    Set<String> deleted = new TreeSet<>();
    difference
        .gone()
        .forEach(
            (path, old) -> {
              if (old.work() && old.stat().hasContent() && !old.isOutput()) {
                deleted.add(path);
              }
            });
    deleted.removeIf(path -> present.contains(path) || Subtrees.anyContains(closed, path));
    losses.forEach(lost -> deleted.remove(lost.path()));
    if (!deleted.isEmpty()) {
      hints.add(
          "%s: %s. `plinth undo %s -- PATH` puts it back."
              .formatted(
                  header.isOfCommand()
                      ? "the command deleted someone's work"
                      : "someone's work was deleted while a background job ran",
                  named(deleted),
                  header.id()));
    }
    return hints;
  }

  void failed(String cause) {
    report.missed();
    call.channel()
        .hint(
            "what changed could not be recorded ("
                + SafeText.line(cause)
                + "). The old files stay in the undo store, and `plinth undo` tries again.");
  }

  /** Departures first, so that a name that is taken again counts as modified. */
  private void report(Difference difference) {
    List<FileChange> arrivals = new ArrayList<>();
    difference
        .gone()
        .forEach(
            (path, old) -> {
              if (!Subtrees.anyContains(difference.closed(), PathTree.parentOf(path))) {
                report.after(
                    new FileChange(FileChange.Kind.DELETE, path, null, old.stat().isDirectory()));
              }
            });
    for (Difference.Present one : difference.present()) {
      Difference.Origin origin = one.origin();
      boolean directory = one.stat().isDirectory();
      if (origin != null && origin.displaced()) {
        report.after(new FileChange(FileChange.Kind.DELETE, origin.path(), null, directory));
      }
      if (origin == null || origin.displaced()) {
        arrivals.add(new FileChange(FileChange.Kind.CREATE, one.path(), null, directory));
      } else if (!origin.isIntactAs(one.stat())) {
        arrivals.add(new FileChange(FileChange.Kind.WRITE, one.path(), null, directory));
      }
    }
    arrivals.forEach(report::after);
  }

  private String named(Collection<String> paths) {
    return paths.stream().limit(MAX_NAMED).map(this::show).collect(Collectors.joining(", "))
        + (paths.size() > MAX_NAMED ? " and " + (paths.size() - MAX_NAMED) + " more" : "");
  }

  private String show(String path) {
    String top = OsText.of(call.workspace()) + "/";
    return SafeText.line(path.startsWith(top) ? path.substring(top.length()) : path);
  }
}
