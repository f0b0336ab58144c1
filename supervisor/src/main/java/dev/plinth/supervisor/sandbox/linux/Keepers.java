package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.MountWatch;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import dev.plinth.supervisor.sandbox.linux.setup.Namespaces;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Makes the keepers of one tier. While sessions follow each other closely, as single runs in a
 * script do, the next one's is made in advance. No keeper serves two sessions.
 */
final class Keepers {
  /** Short, since an idle keeper holds on to the host's mounts. */
  private static final Duration SPARE_LIFE = Duration.ofSeconds(2);

  /** A keeper in its furnished namespaces, and their root directory. */
  record Prepared(Keeper keeper, Descriptor root) {
    void close() {
      keeper.close();
      root.close();
    }
  }

  private record Spare(Prepared prepared, MountWatch mounts) {
    /** Null if it is no longer as good as a new one. */
    @Nullable Prepared claim() {
      try (mounts) {
        // A private mount of the host's does not reach a namespace that was made before it.
        if (!mounts.sawChange()) {
          prepared.keeper().run(new SyscallBatch()).close();
          return prepared;
        }
      } catch (IOException killed) {
        // A new one takes its place.
      }
      prepared.close();
      return null;
    }
  }

  private final Tier tier;
  private final KernelFeatures features;
  private final Distribution distribution;
  private final AtomicLong lastUse = new AtomicLong(System.nanoTime() - SPARE_LIFE.toNanos());
  private final AtomicReference<@Nullable CompletableFuture<@Nullable Spare>> next =
      new AtomicReference<>();

  Keepers(Tier tier, KernelFeatures features, Distribution distribution) {
    this.tier = tier;
    this.features = features;
    this.distribution = distribution;
  }

  /** The caller must close the result. */
  Prepared obtain(@Nullable Namespaces namespaces) throws IOException {
    if (namespaces != null && !namespaces.suitAnySession()) {
      return make(namespaces);
    }
    long now = System.nanoTime();
    boolean inDemand = now - lastUse.getAndSet(now) < SPARE_LIFE.toNanos();
    CompletableFuture<@Nullable Spare> promised = next.getAndSet(null);
    Spare spare = promised == null ? null : promised.join();
    Prepared claimed = spare == null ? null : spare.claim();
    Prepared prepared = claimed != null ? claimed : make(namespaces);
    if (inDemand) {
      makeNext(namespaces);
    }
    return prepared;
  }

  /** Starts on the keeper of a lasting session, which is no sign that more will follow. */
  void expect(@Nullable Namespaces namespaces) {
    lastUse.set(System.nanoTime() - SPARE_LIFE.toNanos());
    makeNext(namespaces);
  }

  private void makeNext(@Nullable Namespaces namespaces) {
    CompletableFuture<@Nullable Spare> promised = new CompletableFuture<>();
    if (next.compareAndSet(null, promised)) {
      Background.run(
          () -> {
            try {
              promised.complete(makeSpare(namespaces));
            } catch (IOException e) {
              // The next session tries for itself, and tells why it failed.
            } finally {
              promised.complete(null);
              var unused = Background.after(SPARE_LIFE, () -> discard(promised));
            }
          });
    }
  }

  private Spare makeSpare(@Nullable Namespaces namespaces) throws IOException {
    MountWatch mounts = new MountWatch();
    try {
      return new Spare(make(namespaces), mounts);
    } catch (IOException | RuntimeException e) {
      mounts.close();
      throw e;
    }
  }

  private void discard(CompletableFuture<@Nullable Spare> promised) {
    Spare spare = next.compareAndSet(promised, null) ? promised.join() : null;
    if (spare != null) {
      spare.mounts().close();
      spare.prepared().close();
    }
  }

  private Prepared make(@Nullable Namespaces namespaces) throws IOException {
    Keeper keeper = KeeperTasks.spawn(distribution);
    try {
      return new Prepared(keeper, KeeperTasks.prepare(tier, features, keeper, namespaces));
    } catch (IOException | RuntimeException e) {
      keeper.close();
      throw e;
    }
  }
}
