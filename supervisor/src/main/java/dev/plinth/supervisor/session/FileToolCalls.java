package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A session's writes through file tools: Plinth's own, and those that an agent performs itself. */
public final class FileToolCalls {
  private static final int MAX_AWAITED = 256;

  /** Agents hook several edits of one file before they make the first. */
  private static final Duration TURN = Duration.ofMillis(500);

  /**
   * A write that an agent is about to make.
   *
   * @param isNote whether a resolved path is one of the agent's plans or memories
   * @param contained whether the agent runs inside the session, so that the boundary sees the write
   */
  public record AgentWrite(Call call, Predicate<Path> isNote, boolean contained) {}

  /** Tells an agent's write from anyone else's. Null stands for no file. */
  public interface Expectation {
    /** Given the file's text now, tests its text afterwards. */
    Predicate<@Nullable String> from(@Nullable String before);
  }

  final Features features;

  private final Session session;
  private final SessionPipeline pipeline;
  private final SessionSandbox sandboxes;
  private final Map<Path, FileToolWatch> awaited = new ConcurrentHashMap<>();

  FileToolCalls(
      Session session, SessionPipeline pipeline, SessionSandbox sandboxes, Features features) {
    this.session = session;
    this.pipeline = pipeline;
    this.sandboxes = sandboxes;
    this.features = features;
  }

  /** Before the first command: has commands use the /tmp that uncontained file tools see. */
  public void shareHostTemp() {
    sandboxes.shareHostTemp();
  }

  /** As {@link Session#check}. */
  public Decision check(AgentWrite write) {
    FileRules files = session.scope();
    return decide(write.call(), targetOf(write, files), files);
  }

  /**
   * Judges, asks and records, and keeps the file for undo. The call then stays open until the
   * expected content is there. Returns null if the agent may go on.
   *
   * @param referred whether the agent's own dialog asks what there is to ask
   * @param gone completes when the agent no longer waits for the answer
   */
  public @Nullable Denial permit(
      Caller caller,
      AgentWrite write,
      Expectation expected,
      boolean referred,
      CompletableFuture<?> gone) {
    FileToolTarget target = targetOf(write, session.scope());
    FileToolWatch earlier = awaited.get(target.file());
    if (earlier != null) {
      earlier.endWithin(TURN);
    }
    if (awaited.size() >= MAX_AWAITED) {
      settle();
    }
    FileToolWatch watch = new FileToolWatch(this, write, target, expected, referred);
    awaited.put(target.file(), watch);
    var unused = gone.thenRun(() -> watch.cancelUnlessPermitted(caller.control()));
    CompletableFuture<CallResult> result =
        CompletableFuture.supplyAsync(
            () -> session.perform(caller, Tool.WRITE, write.call().subject(), null, watch),
            Background::run);
    unused =
        result
            .handle((done, failure) -> awaited.remove(target.file(), watch))
            .thenRun(watch::recorded);
    try {
      CompletableFuture.anyOf(watch.permitted, result).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof PlinthException known ? known : e;
    }
    if (watch.permitted.isDone()) {
      return null;
    }
    Outcome outcome = result.join().outcome();
    if (outcome instanceof Outcome.Refused refused) {
      return refused.denial();
    }
    throw new PlinthException(String.valueOf(outcome.message()));
  }

  /** The question for an agent's dialog. */
  public Question question(Call call, Decision decision) {
    return pipeline.question(call, decision, session.modeControl().modeFor(null));
  }

  /** Records the awaited writes that have been made, so that the next decision knows of them. */
  public void catchUp() {
    awaited.values().forEach(FileToolWatch::catchUp);
  }

  /** Records the awaited writes that have been made, and stops waiting for the others. */
  public void settle() {
    awaited.values().forEach(watch -> watch.endWithin(Duration.ZERO));
  }

  /** An agent keeps plans in every mode, so only rules can refuse a note or ask about it. */
  Decision decide(Call call, FileToolTarget target, FileRules files) {
    Mode mode =
        target.kind() == FileToolTarget.Kind.NOTE
            ? session.profile().cap(Mode.FULL_AUTO)
            : session.modeControl().modeFor(null);
    return pipeline.decide(call, mode, target.rules(files), trouble -> {});
  }

  /** For Plinth's own write tool. */
  FileToolTarget targetOf(Path real, FileRules files) {
    return targetOf(real, files, file -> false, false);
  }

  /** Gives the session's commands a new name in temp. */
  void adopt(Path made, FileRules files) {
    sandbox(files).adoptHostTemp(OsText.of(made));
  }

  private FileToolTarget targetOf(AgentWrite write, FileRules files) {
    Path named = write.call().directory().resolve(OsText.path(write.call().subject()));
    return targetOf(LinkResolver.resolve(named), files, write.isNote(), write.contained());
  }

  private FileToolTarget targetOf(
      Path real, FileRules files, Predicate<Path> isNote, boolean contained) {
    String path = OsText.of(real);
    FileStat stat = HostSystem.WINDOWS.isCurrent() ? FileStat.UNSEEN : FileStat.of(path);
    Act act = stat == null ? Act.CREATE : Act.MODIFY;
    Denial denial = files.judgeWrite(path, act);
    FileToolTarget.Kind kind = FileToolTarget.Kind.ORDINARY;
    // A file's other name could be anywhere.
    if (denial != null && (stat == null || (stat.isFile() && stat.links() == 1))) {
      if (denial.rule().matches("outside|floor\\.nest")
          && files.judgeRead(path) == null
          && isNote.test(real)) {
        kind = FileToolTarget.Kind.NOTE;
      } else if (TempFolders.contain(path)
          && files.zoneOf(path) == Zone.OUTSIDE
          && files.judgeTempWrite(path, act) == null
          && (contained || isOwnTemp(real, files))) {
        kind = FileToolTarget.Kind.TEMP;
      }
    }
    return new FileToolTarget(real, kind);
  }

  private boolean isOwnTemp(Path real, FileRules files) {
    Sandbox sandbox = sandbox(files);
    // A folder of the session's own is the same inside and outside, on every system.
    return sandbox.holdsHostTemp(OsText.of(real))
        || sandbox
            .tempDirectory()
            .filter(folder -> !TempFolders.ROOTS.contains(folder))
            .filter(folder -> real.startsWith(OsText.path(folder)))
            .isPresent();
  }

  private Sandbox sandbox(FileRules files) {
    return sandboxes.sandbox(files, session.workspace(), hint -> {});
  }
}
