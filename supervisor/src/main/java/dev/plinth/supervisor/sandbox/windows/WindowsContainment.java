package dev.plinth.supervisor.sandbox.windows;

import dev.plinth.bridge.windows.Job;
import dev.plinth.bridge.windows.WindowsException;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.sandbox.Containment;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Runs commands with the person's own rights. Only their lifetime and resources are held. */
public final class WindowsContainment implements Containment {
  private static final Guarantees GUARANTEES =
      new Guarantees(
          "windows",
          false,
          Set.of(),
          List.of(
              "Commands run uncontained, with your own rights over files, secrets and the network.",
              "The floor holds only for writes that are visible in a command's text.",
              "A session's processes end with it, but for those that a service starts on their behalf.",
              "There is no undo, git gate or proxy, and no limit on file size."),
          List.of("Native Windows commands cannot be contained. Use plinth run --wsl for that."));

  /** The job of every command that this process has started and whose tree still lives. */
  private static final Set<Job> JOBS = ConcurrentHashMap.newKeySet();

  /** Proves that jobs can be made. */
  public WindowsContainment() {
    try {
      new Job(0, 0).close();
    } catch (WindowsException e) {
      throw new PlinthException(
          "cannot make a Job Object ("
              + e.getMessage()
              + "). Plinth needs 64-bit Windows 10 or later.",
          e);
    }
  }

  /** Whether the process is one of this supervisor's commands, or descends from one. */
  public static boolean started(WindowsProcess process) {
    return JOBS.stream().anyMatch(job -> job.contains(process));
  }

  @Override
  public Guarantees guarantees() {
    return GUARANTEES;
  }

  @Override
  public Sandbox open(SandboxPaths site) {
    return new JobSandbox(site.scratch(), JOBS);
  }
}
