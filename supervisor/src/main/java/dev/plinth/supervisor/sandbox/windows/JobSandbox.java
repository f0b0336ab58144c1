package dev.plinth.supervisor.sandbox.windows;

import dev.plinth.bridge.windows.Job;
import dev.plinth.bridge.windows.ProcessStart;
import dev.plinth.bridge.windows.WindowsException;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.windows.Executable;
import dev.plinth.supervisor.base.windows.WindowsPaths;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Stdio;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A session's commands, each in a job of its own. They share the person's temp and network. */
final class JobSandbox implements Sandbox {
  private final Path scratch;
  private final Set<Job> allJobs;
  private final Set<Running> trees = ConcurrentHashMap.newKeySet();
  private boolean closed;

  JobSandbox(Path scratch, Set<Job> allJobs) {
    this.scratch = scratch;
    this.allJobs = allJobs;
  }

  @Override
  public synchronized Running start(Launch launch) {
    if (closed) {
      throw new PlinthException("the session has ended. Start a new one.");
    }
    Command command = launch.command();
    Executable executable =
        Executable.find(
            command.argv(),
            new WindowsVariables(command.environment()),
            command.directory().toString(),
            WindowsPaths.ofThisMachine());
    if (executable == null) {
      return new NeverStarted(
          true,
          "not on PATH. Write .\\NAME for a program in this folder, and use -c for a command of cmd itself");
    }
    Job job = new Job(launch.caps().memoryBytes(), launch.caps().processes());
    allJobs.add(job);
    Runnable release =
        () -> {
          allJobs.remove(job);
          job.close();
        };
    try {
      Running tree = new JobTree(job, create(executable, command, job));
      trees.add(tree);
      CompletableFuture<?> unused =
          tree.treeGone().thenRun(release).thenRun(() -> trees.remove(tree));
      return tree;
    } catch (WindowsException e) {
      release.run();
      if (e.call().equals("CreateProcess")) {
        return new NeverStarted(false, e.getMessage());
      }
      throw new PlinthException("cannot start the command (" + e.getMessage() + "). Try again.", e);
    }
  }

  /** On Windows, {@link Stdio#terminal} is the id of the process whose console is shared. */
  private static WindowsProcess create(Executable executable, Command command, Job job) {
    Stdio stdio = command.stdio();
    ProcessStart start =
        new ProcessStart(
            executable.program(),
            executable.commandLine(),
            executable.environment(),
            command.directory().toString(),
            List.of(stdio.in(), stdio.out(), stdio.err()),
            List.of(job));
    return stdio.terminal() == Stdio.NO_TERMINAL
        ? start.onHiddenConsole()
        : start.onConsoleOf(stdio.terminal());
  }

  @Override
  public Pty openTerminal() {
    throw new PlinthException("Windows has no pseudo-terminals. Use plinth run --wsl.");
  }

  @Override
  public boolean sharesHostNetwork() {
    return true;
  }

  @Override
  public int newTcpSocket(boolean ipv6) {
    throw new PlinthException("the network cannot be limited on Windows. Use plinth run --wsl.");
  }

  @Override
  public synchronized boolean isAlive() {
    return !closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
    trees.forEach(Running::killTree);
    if (Files.exists(scratch, LinkOption.NOFOLLOW_LINKS)) {
      try {
        Files.walkFileTree(scratch, new Remover());
      } catch (IOException e) {
        throw new PlinthException(
            "cannot remove " + scratch + " (" + e + "). Delete it yourself.", e);
      }
    }
  }

  /** Removes a tree. The JDK walks into junctions, so they are removed before it can. */
  private static final class Remover extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
        throws IOException {
      if (!attributes.isOther()) {
        return FileVisitResult.CONTINUE;
      }
      Files.delete(directory);
      return FileVisitResult.SKIP_SUBTREE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      Files.delete(file);
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult postVisitDirectory(Path directory, @Nullable IOException failure)
        throws IOException {
      Files.delete(directory);
      return FileVisitResult.CONTINUE;
    }
  }
}
