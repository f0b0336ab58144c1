package dev.plinth.supervisor.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PendingJournalsTest {
  @Test
  void sealingHoldsUpOnlyItsOwnTrees() throws Exception {
    CompletableFuture<Void> release = new CompletableFuture<>();
    CompletableFuture<Void> otherSealed = new CompletableFuture<>();
    List<String> order = new CopyOnWriteArrayList<>();
    try {
      PendingJournals.inBackground(
          List.of("/sealed/one"),
          () -> {
            release.join();
            order.add("first");
          });
      PendingJournals.inBackground(List.of("/sealed/one/inner"), () -> order.add("second"));
      PendingJournals.inBackground(List.of("/sealed/two"), () -> otherSealed.complete(null));

      otherSealed.get(1, TimeUnit.MINUTES);
      assertThat(PendingJournals.pendingAt("/sealed/one-more/file")).isNull();
      assertThat(PendingJournals.pendingAt("/sealed/one/file")).isNotDone();
      assertThat(PendingJournals.pendingAt("/sealed")).as("a folder above it").isNotDone();
      assertThat(PendingJournals.pending()).isNotDone();
    } finally {
      release.complete(null);
    }
    PendingJournals.pending().get(1, TimeUnit.MINUTES);
    assertThat(order).containsExactly("first", "second");
    assertThat(PendingJournals.pendingAt("/sealed/one/file")).isNull();
  }
}
