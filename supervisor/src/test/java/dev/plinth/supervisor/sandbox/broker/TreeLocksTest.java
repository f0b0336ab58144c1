package dev.plinth.supervisor.sandbox.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TreeLocksTest {
  @ParameterizedTest
  @Timeout(60)
  @CsvSource({
    "/a, false, /a, false, false",
    "/a, true, /ab, true, false",
    "/a/b, true, /a/c, true, false",
    "/a, true, /a, false, true",
    "/a, false, /a/b, true, true",
    "/a/b, false, /a, true, true",
    "/a/b, true, /A, false, true",
    "/, true, /a, false, true"
  })
  void onlyAnExclusiveClaimOnAnOverlappingTreeMakesOneWait(
      String held, boolean heldAlone, String wanted, boolean wantedAlone, boolean waits)
      throws InterruptedException {
    TreeLocks locks = new TreeLocks();
    Thread other = new Thread(() -> locks.lock(List.of("/other", wanted), wantedAlone).close());
    try (TreeLocks.Claim unused = locks.lock(List.of(held), heldAlone)) {
      other.start();
      while (other.isAlive() && other.getState() != Thread.State.WAITING) {
        Thread.sleep(1);
      }
      assertThat(other.isAlive()).isEqualTo(waits);
    }
    other.join();
  }
}
