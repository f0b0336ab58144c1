package dev.plinth.supervisor.agents.stdio;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.RunRequest;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One command whose streams are pipes to this process. Safe for concurrent use. */
public final class PipedRun {
  private static final int MAX_QUEUED_BYTES = 16 << 20;

  private final Consumer<byte[]> out;
  private final Consumer<byte[]> err;
  private final CompletableFuture<PipeEnd> input = new CompletableFuture<>();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final AtomicLong queued = new AtomicLong();
  private CompletableFuture<?> lastWrite = input;
  private boolean inputEnded;

  /** A sink that blocks holds the command back. Each is called from one thread. */
  public PipedRun(Consumer<byte[]> out, Consumer<byte[]> err) {
    this.out = out;
    this.err = err;
  }

  /** Returns when the command has ended and the sinks have all that it wrote. */
  public CallResult run(
      Session session,
      Caller caller,
      Program program,
      @Nullable Mode mode,
      @Nullable Duration timeout) {
    try {
      return session.run(caller, new RunRequest(program, sandbox -> attach(), mode, timeout, null));
    } finally {
      input.completeExceptionally(new IOException("the command did not start"));
      var unused = endInput();
    }
  }

  /** Completes when the command has started, which it may never do. */
  public CompletableFuture<Void> started() {
    return started;
  }

  /** Queues input. The result completes when the pipe has taken it, and fails if nothing reads. */
  public synchronized CompletableFuture<?> feed(byte[] bytes) {
    if (inputEnded) {
      throw new PlinthException("this command's input is closed.");
    }
    if (queued.get() + bytes.length > MAX_QUEUED_BYTES) {
      throw new PlinthException(
          "16 MiB of input would be waiting, so this was not taken. Send it once earlier input has been read.");
    }
    queued.addAndGet(bytes.length);
    lastWrite = lastWrite.thenRunAsync(() -> write(bytes), Background::run);
    return lastWrite;
  }

  /** Closes the input behind what is queued. */
  public synchronized CompletableFuture<?> endInput() {
    inputEnded = true;
    lastWrite =
        lastWrite.whenComplete(
            (done, failure) -> {
              var unused = input.thenAccept(PipeEnd::close);
            });
    return lastWrite;
  }

  private void write(byte[] bytes) {
    try {
      if (bytes.length > 0) {
        input.join().write(bytes);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      queued.addAndGet(-bytes.length);
    }
  }

  private Streams.Attachment attach() {
    List<PipeEnd.Pair> pipes = new ArrayList<>();
    try {
      while (pipes.size() < 3) {
        pipes.add(PipeEnd.open());
      }
    } catch (IOException e) {
      for (PipeEnd.Pair pipe : pipes) {
        pipe.reader().close();
        pipe.writer().close();
      }
      throw new PlinthException(
          "cannot make the command's pipes (" + e.getMessage() + "), so nothing ran.", e);
    }
    List<OutputPump> pumps =
        List.of(
            new OutputPump(pipes.get(1).reader(), out), new OutputPump(pipes.get(2).reader(), err));
    pumps.forEach(Background::run);
    input.complete(pipes.get(0).writer());
    return new Attached(
        List.of(pipes.get(0).reader(), pipes.get(1).writer(), pipes.get(2).writer()), pumps);
  }

  private final class Attached implements Streams.Attachment {
    private final List<PipeEnd> commandSide;
    private final List<OutputPump> pumps;

    Attached(List<PipeEnd> commandSide, List<OutputPump> pumps) {
      this.commandSide = commandSide;
      this.pumps = pumps;
    }

    @Override
    public Stdio stdio() {
      return new Stdio(
          commandSide.get(0).number(),
          commandSide.get(1).number(),
          commandSide.get(2).number(),
          Stdio.NO_TERMINAL);
    }

    @Override
    public void started() {
      commandSide.forEach(PipeEnd::close);
      started.complete(null);
    }

    @Override
    public void close() {
      commandSide.forEach(PipeEnd::close);
      pumps.stream().map(OutputPump::catchUp).toList().forEach(CompletableFuture::join);
    }
  }
}
