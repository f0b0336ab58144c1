package dev.plinth.supervisor.agents.stdio;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Empties one of a command's pipes. It goes on after the command, for as long as a process that was
 * left behind holds the pipe, so that none of them blocks or dies of a broken one.
 */
final class OutputPump implements Runnable {
  private static final int GLANCE_MILLIS = 100;

  /** The most that a pipe can hold, and so that a command can have left unread. */
  private static final int MAX_BUFFERED = 1 << 20;

  private final PipeEnd reader;
  private final Consumer<byte[]> sink;
  private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();
  private volatile boolean commandEnded;

  OutputPump(PipeEnd reader, Consumer<byte[]> sink) {
    this.reader = reader;
    this.sink = sink;
  }

  @Override
  public void run() {
    byte[] buffer = new byte[65536];
    long sinceEnd = 0;
    try {
      while (true) {
        boolean catchingUp = commandEnded && !caughtUp.isDone();
        boolean readable = reader.awaitReadable(catchingUp ? 0 : GLANCE_MILLIS);
        int count = readable ? reader.read(buffer) : 0;
        if (count < 0) {
          return;
        }
        if (count > 0) {
          sink.accept(Arrays.copyOf(buffer, count));
        }
        if (catchingUp) {
          sinceEnd += count;
          if (!readable || sinceEnd >= MAX_BUFFERED) {
            caughtUp.complete(null);
          }
        }
      }
    } catch (IOException e) {
      // Closing the pipe tells the command.
    } finally {
      reader.close();
      caughtUp.complete(null);
    }
  }

  /** The command has ended. Completes once all that it wrote has reached the sink. */
  CompletableFuture<Void> catchUp() {
    commandEnded = true;
    return caughtUp;
  }
}
