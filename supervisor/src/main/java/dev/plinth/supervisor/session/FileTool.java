package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call of the {@code read} or the {@code write} tool. The supervisor does the work itself. */
final class FileTool implements CallRunner.Work {
  private static final int ERROR = 1;

  private final FileToolCalls calls;
  private final Path named;
  private final byte @Nullable [] replacement;
  private byte[] content = new byte[0];
  private @Nullable FileToolTarget target;

  /** The old content in the diff that the person was shown. */
  private byte @Nullable [] shown;

  /** A null {@code replacement} makes it a read. */
  FileTool(FileToolCalls calls, Path named, byte @Nullable [] replacement) {
    this.calls = calls;
    this.named = named;
    this.replacement = replacement == null ? null : replacement.clone();
  }

  ByteBuffer content() {
    return ByteBuffer.wrap(content).asReadOnlyBuffer();
  }

  @Override
  public FileRules files(Supplier<FileRules> session) {
    FileRules ofSession = session.get();
    if (replacement == null) {
      return ofSession;
    }
    target = calls.targetOf(LinkResolver.resolve(named), ofSession);
    return target.rules(ofSession);
  }

  @Override
  public Outcome run(Admission admission, CallState state) {
    // What is judged, shown and then reached without following a link is this one path.
    Path real = target == null ? LinkResolver.resolve(named) : target.file();
    try {
      return replacement == null
          ? read(real, admission, state)
          : write(real, replacement, admission, state);
    } catch (FileToolIo.Protected e) {
      return state.log.refuse(e.denial);
    } catch (IOException e) {
      String verb = replacement == null ? "read" : "write";
      state.log.hint("cannot %s %s (%s).".formatted(verb, OsText.of(real), e.getMessage()));
      return new Outcome.Exited(ERROR);
    }
  }

  private Outcome read(Path real, Admission admission, CallState state) throws IOException {
    Call call = Call.read(OsText.of(real), state.info.caller().directory());
    FileRules files = admission.admit(call, admission.decide(call)).call().files();
    Denial denial = files.judgeRead(OsText.of(real));
    if (denial != null) {
      return state.log.refuse(denial);
    }
    state.markStarted(null);
    content = FileToolIo.read(real, files);
    return new Outcome.Exited(0);
  }

  private Outcome write(Path real, byte[] bytes, Admission admission, CallState state)
      throws IOException {
    if (bytes.length > FileToolIo.MAX_BYTES) {
      throw new IOException("the content is larger than 64 MiB; use a command for it");
    }
    String path = OsText.of(real);
    Caller caller = state.info.caller();
    Call call = Call.write(path, caller.directory());
    FileRules files = admission.files;
    Admission.Admitted admitted =
        admission.admit(
            call, admission.decide(call), question -> withDiff(question, real, bytes, files));
    boolean exists = Files.exists(real, LinkOption.NOFOLLOW_LINKS);
    List<Path> folders = FileToolIo.missingParents(real);
    boolean inTemp = target != null && target.kind() == FileToolTarget.Kind.TEMP;
    Denial denial =
        Stream.concat(
                folders.stream()
                    .filter(folder -> !inTemp)
                    .map(folder -> files.judgeWrite(OsText.of(folder), Act.MAKE_DIRECTORY)),
                Stream.ofNullable(files.judgeWrite(path, exists ? Act.MODIFY : Act.CREATE)))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (denial != null) {
      return state.log.refuse(denial);
    }
    if (exists
        && !(Files.isRegularFile(real, LinkOption.NOFOLLOW_LINKS) && Files.isWritable(real))) {
      throw new IOException("it is not a writable regular file");
    }
    if (shown != null
        && !Arrays.equals(shown, exists ? FileToolIo.read(real, files) : new byte[0])) {
      throw new IOException("it changed while the prompt was open; read it again");
    }
    if (!inTemp) {
      state.add(calls.features.extendWrite(admitted.call()));
    }
    List<ChangeWatcher> watchers = inTemp ? List.of() : state.watchers();
    if (exists && FileToolIo.hasOtherNames(real)) {
      state.log.hint(
          "the file's other hard links keep the old content; a command changes them all.");
    }
    state.markStarted(null);
    for (Path folder : folders) {
      FileChange made = new FileChange(FileChange.Kind.CREATE, OsText.of(folder), null, true);
      begin(made, watchers, state);
      FileToolIo.makeDirectory(folder, caller.umask());
      watchers.forEach(watcher -> watcher.after(made));
    }
    FileChange change =
        new FileChange(exists ? FileChange.Kind.WRITE : FileChange.Kind.CREATE, path, null, false);
    begin(change, watchers, state);
    FileToolIo.replace(real, bytes, caller.umask());
    watchers.forEach(watcher -> watcher.after(change));
    if (inTemp) {
      calls.adopt(folders.isEmpty() ? real : folders.get(0), files);
    }
    return new Outcome.Exited(0);
  }

  /** Has the watchers review a change and prepare for it, as the broker would. */
  static void begin(FileChange change, List<ChangeWatcher> watchers, CallState state)
      throws IOException {
    for (int i = 0; i < watchers.size(); ) {
      ChangeWatcher.Review review = watchers.get(i).review(change);
      if (review instanceof ChangeWatcher.Review.Refuse refused) {
        throw new FileToolIo.Protected(refused.denial());
      }
      if (review instanceof ChangeWatcher.Review.Wait wait) {
        wait.until().toCompletableFuture().join();
        i = 0;
      } else {
        i++;
      }
    }
    if (state.interruption() != null) {
      throw new IOException("the call was cancelled");
    }
    watchers.forEach(watcher -> watcher.before(change));
  }

  private Question withDiff(Question question, Path real, byte[] bytes, FileRules files) {
    byte[] before;
    try {
      before = Files.exists(real) ? FileToolIo.read(real, files) : new byte[0];
      shown = before;
    } catch (IOException e) {
      before = new byte[0];
      question = question.withDetails(List.of("it replaces content that cannot be shown"));
    }
    return question.withEdit(
        new Question.Edit(OsText.of(real), OsText.decode(before), OsText.decode(bytes)));
  }
}
