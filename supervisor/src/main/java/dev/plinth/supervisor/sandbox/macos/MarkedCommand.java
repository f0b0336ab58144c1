package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.posix.Errno;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Termination;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A command under sandbox-exec, together with every process that bears its mark. */
final class MarkedCommand implements Running {
  /** The log reports a refusal a moment after it. Only a command that failed waits for that. */
  private static final Duration LOG_DELAY = Duration.ofMillis(150);

  private static final Duration ORPHAN_POLL = Duration.ofMillis(250);

  /** What sandbox-exec exits with when it cannot execute the program. */
  private static final int EX_OSERR = 71;

  private final MacSystem mac;
  private final String mark;
  private final Running minded;
  private final CompletableFuture<Termination> termination = new CompletableFuture<>();
  private final CompletableFuture<Void> treeGone = new CompletableFuture<>();

  MarkedCommand(MacSystem mac, String mark, Command command, Running minded) {
    this.mac = mac;
    this.mark = mark;
    this.minded = minded;
    Background.run(
        () -> {
          Termination end = minded.termination().join();
          if (end instanceof Termination.Exited exited && exited.code() != 0) {
            end = exited.code() == EX_OSERR ? explain(command, end) : end;
            pause(LOG_DELAY);
          }
          termination.complete(end);
          minded.treeGone().join();
          while (!treeGone.isDone() && !mac.bearers().apply(mark).isEmpty()) {
            pause(ORPHAN_POLL);
          }
          treeGone.complete(null);
        });
  }

  @Override
  public CompletableFuture<Termination> termination() {
    return termination;
  }

  @Override
  public CompletableFuture<Void> treeGone() {
    return treeGone;
  }

  @Override
  public void signal(int number, boolean wholeGroup) {
    minded.signal(number, wholeGroup);
  }

  @Override
  public void onSuspend(Runnable listener) {
    minded.onSuspend(listener);
  }

  @Override
  public void killTree() {
    minded.killTree();
    mac.sweep(mark);
    CompletableFuture<Void> ignored = termination.thenRun(() -> treeGone.complete(null));
  }

  @Override
  public List<Long> processIds() {
    return treeGone.isDone() ? List.of() : mac.bearers().apply(mark);
  }

  /** Tells a program that could not be executed from one that chose the same status. */
  private static Termination explain(Command command, Termination end) {
    String program = command.argv().get(0);
    String folders =
        program.contains("/") ? "" : command.environment().getOrDefault("PATH", "/usr/bin:/bin");
    List<Path> found =
        Stream.of(folders.split(":", -1))
            .map(
                folder ->
                    command.directory().resolve(OsText.path(folder)).resolve(OsText.path(program)))
            .filter(Files::exists)
            .toList();
    if (found.stream().anyMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file))) {
      return end;
    }
    return new Termination.NotExecuted(
        found.isEmpty(), Errno.describe(found.isEmpty() ? Errno.ENOENT : Errno.EACCES));
  }

  private static void pause(Duration time) {
    LockSupport.parkNanos(time.toNanos());
  }
}
