package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.Background;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Large commands are sealed after their caller has its result. Until that is done, further changes
 * in the same trees wait, so that they are not taken for the earlier command's.
 */
final class PendingJournals {
  private record Sealing(List<String> trees, CompletableFuture<Void> done) {
    boolean overlaps(String path) {
      return trees.stream()
          .anyMatch(tree -> Subtrees.contains(tree, path) || Subtrees.contains(path, tree));
    }
  }

  private static final List<Sealing> UNDER_WAY = new CopyOnWriteArrayList<>();

  private PendingJournals() {}

  static CompletableFuture<Void> pending() {
    return endOf(UNDER_WAY.stream());
  }

  /** What a change at the path must wait for, or null. */
  static @Nullable CompletableFuture<Void> pendingAt(String path) {
    for (Sealing sealing : UNDER_WAY) {
      if (!sealing.done().isDone() && sealing.overlaps(path)) {
        return sealing.done();
      }
    }
    return null;
  }

  /** {@code trees} are those that the command could change. */
  static synchronized void inBackground(List<String> trees, Runnable task) {
    CompletableFuture<Void> done =
        endOf(UNDER_WAY.stream().filter(earlier -> trees.stream().anyMatch(earlier::overlaps)))
            .thenRunAsync(task, Background::run)
            .exceptionally(failure -> null);
    Sealing sealing = new Sealing(trees, done);
    UNDER_WAY.add(sealing);
    var unused = done.thenRun(() -> UNDER_WAY.remove(sealing));
  }

  private static CompletableFuture<Void> endOf(Stream<Sealing> sealings) {
    return CompletableFuture.allOf(sealings.map(Sealing::done).toArray(CompletableFuture[]::new));
  }
}
