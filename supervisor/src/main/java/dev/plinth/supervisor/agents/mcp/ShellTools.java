package dev.plinth.supervisor.agents.mcp;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.stdio.Params;
import dev.plinth.supervisor.agents.stdio.PipedRun;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The {@code run} and {@code job} tools. */
final class ShellTools {
  private static final int MAX_JOBS = 32;
  private static final Duration MAX_WAIT = Duration.ofMinutes(10);

  private record Job(
      String command,
      Control control,
      Excerpt out,
      Excerpt err,
      CompletableFuture<CallResult> result) {}

  private final Session session;
  private final Map<String, Job> jobs = new LinkedHashMap<>();
  private int lastJob;

  ShellTools(Session session) {
    this.session = session;
  }

  ToolReply run(Caller asker, Params params) {
    String command = params.word("command");
    Duration timeout = params.millis("timeout_ms");
    boolean background = params.flag("background");
    Caller caller =
        new Caller(
            params.directory(asker.directory()),
            asker.environment(),
            asker.umask(),
            asker.approver(),
            asker.unattended(),
            asker.notices(),
            asker.control());
    Job job =
        new Job(command, caller.control(), new Excerpt(), new Excerpt(), new CompletableFuture<>());
    String id = background ? keep(job) : null;
    PipedRun pipes = new PipedRun(job.out()::add, job.err()::add);
    var unusedInput = pipes.endInput();
    var unusedResult =
        job.result()
            .completeAsync(
                () -> pipes.run(session, caller, new Program.Script(command), null, timeout),
                Background::run);
    try {
      // A job's prompt and its refusal belong to this call, so it waits for the start.
      (background ? CompletableFuture.anyOf(job.result(), pipes.started()) : job.result()).join();
    } catch (CompletionException e) {
      forget(id);
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    if (!pipes.started().isDone()) {
      forget(id);
      return describe(null, job);
    }
    return describe(id == null && isRunning(job) ? keepIfRoom(job) : id, job);
  }

  ToolReply job(Params params) {
    if (!params.has("id")) {
      return list();
    }
    String id = params.text("id");
    Job job = find(id);
    Duration wait = params.millis("wait_ms");
    if (params.flag("stop")) {
      job.control().cancel();
      session.stop(callOf(job));
    } else if (wait != null) {
      job.result()
          .copy()
          .completeOnTimeout(
              null, Math.min(wait.toMillis(), MAX_WAIT.toMillis()), TimeUnit.MILLISECONDS)
          .join();
    }
    ToolReply reply = describe(id, job);
    return params.flag("stop") ? reply.succeed() : reply;
  }

  private ToolReply describe(@Nullable String id, Job job) {
    // Looked at before the output, so that a job that has ended has none left to come.
    CallResult result = job.result().getNow(null);
    boolean running = result == null || isRunning(job);
    Excerpt.Part out = job.out().take();
    Excerpt.Part err = job.err().take();
    ToolReply reply =
        new ToolReply()
            .text("stdout", out.text())
            .say(err.text().isEmpty() ? "" : "[stderr]")
            .text("stderr", err.text())
            .put("omitted_bytes", out.omitted() + err.omitted());
    if (result != null) {
      reply.report(result).say("[exit status " + result.exitStatus() + "]");
    }
    if (id != null) {
      reply
          .put("job", id)
          .put("running", running)
          .say("[job " + id + (running ? " is running]" : " has ended]"));
    }
    return reply;
  }

  private synchronized ToolReply list() {
    ToolReply reply = new ToolReply().say(jobs.isEmpty() ? "There are no jobs." : "");
    List<Map<String, Object>> rows = new ArrayList<>();
    jobs.forEach(
        (id, job) -> {
          String command = ToolReply.prefix(job.command(), 200);
          boolean running = isRunning(job);
          rows.add(Map.of("job", id, "running", running, "command", command));
          reply.say(id + (running ? " running " : " ended ") + SafeText.line(command));
        });
    return reply.put("jobs", rows);
  }

  /** Whether the command, or anything that it left behind, is alive. */
  private boolean isRunning(Job job) {
    if (!job.result().isDone()) {
      return true;
    }
    return !job.result().isCompletedExceptionally()
        && session.jobs().stream().anyMatch(alive -> alive.id().equals(callOf(job)));
  }

  private static String callOf(Job job) {
    return Objects.requireNonNull(job.result().join().call()).id();
  }

  private String keep(Job job) {
    String id = keepIfRoom(job);
    if (id == null) {
      throw new PlinthException(
          MAX_JOBS + " jobs are running, so nothing ran. Stop one with the job tool.");
    }
    return id;
  }

  /** The oldest job that has ended makes room. */
  private synchronized @Nullable String keepIfRoom(Job job) {
    for (Iterator<Job> kept = jobs.values().iterator(); jobs.size() >= MAX_JOBS; ) {
      if (!kept.hasNext()) {
        return null;
      }
      if (!isRunning(kept.next())) {
        kept.remove();
      }
    }
    String id = "j" + ++lastJob;
    jobs.put(id, job);
    return id;
  }

  private synchronized void forget(@Nullable String id) {
    jobs.remove(id);
  }

  private synchronized Job find(String id) {
    Job job = jobs.get(id);
    if (job == null) {
      throw new PlinthException("there is no job \"" + id + "\". Leave out the id to list them.");
    }
    return job;
  }
}
