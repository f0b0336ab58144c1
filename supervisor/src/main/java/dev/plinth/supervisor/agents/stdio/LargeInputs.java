package dev.plinth.supervisor.agents.stdio;

import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Lets the whole supervisor hold one large payload or file at a time, which bounds its memory. */
public final class LargeInputs {
  public static final int THRESHOLD = 1 << 20;

  private static final Duration MAX_WAIT = Duration.ofSeconds(45);
  private static final Lock TURN = new ReentrantLock(true);

  private LargeInputs() {}

  /** Does work that holds this many bytes, in several copies. */
  public static <T> T inTurn(long bytes, Supplier<T> work) {
    if (bytes <= THRESHOLD) {
      return work.get();
    }
    try {
      if (!TURN.tryLock(MAX_WAIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new PlinthException(
            "other calls with more than 1 MiB are under way. Send this one again.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new PlinthException("the call was interrupted. Send it again.", e);
    }
    try {
      return work.get();
    } finally {
      TURN.unlock();
    }
  }

  /** Does work that reads the file whole. */
  public static <T> T inTurn(Path file, Supplier<T> work) {
    long bytes;
    try {
      bytes = Files.size(file);
    } catch (IOException e) {
      // The work meets the same error, and reports it.
      bytes = 0;
    }
    return inTurn(bytes, work);
  }
}
