package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call of the {@code read} or the {@code write} tool. The supervisor does the work itself. */
final class FileCall extends ActiveCall {
  private static final int ERROR = 1;

  private final Path named;
  private final byte @Nullable [] replacement;
  private byte[] content = new byte[0];

  /** The old content in the diff that the person was shown. */
  private byte @Nullable [] shown;

  /** A null {@code replacement} makes it a read. */
  FileCall(Session session, Caller caller, Path path, byte @Nullable [] replacement) {
    super(
        session,
        caller,
        replacement == null ? Tool.READ : Tool.WRITE,
        OsText.of(caller.directory().resolve(path)),
        session.modeControl().modeFor(null),
        null);
    named = caller.directory().resolve(path);
    this.replacement = replacement == null ? null : replacement.clone();
  }

  ByteBuffer content() {
    return ByteBuffer.wrap(content).asReadOnlyBuffer();
  }

  @Override
  Outcome work() {
    // What is judged, shown and then reached without following a link is this one path.
    Path real = LinkResolver.resolve(named);
    try {
      return replacement == null ? read(real) : write(real, replacement);
    } catch (FileToolIo.Protected e) {
      return refuse(e.denial);
    } catch (IOException e) {
      String verb = replacement == null ? "read" : "write";
      hint("cannot %s %s (%s).".formatted(verb, OsText.of(real), e.getMessage()));
      return new Outcome.Exited(ERROR);
    }
  }

  private Outcome read(Path real) throws IOException {
    Outcome refusal = admit(Call.read(OsText.of(real), directory()), question -> question);
    if (refusal != null) {
      return refusal;
    }
    Denial denial = files().judgeRead(OsText.of(real));
    if (denial != null) {
      return refuse(denial);
    }
    markStarted();
    content = FileToolIo.read(real, files());
    return new Outcome.Exited(0);
  }

  private Outcome write(Path real, byte[] bytes) throws IOException {
    if (bytes.length > FileToolIo.MAX_BYTES) {
      throw new IOException("the content is larger than 64 MiB; use a command for it");
    }
    Outcome refusal =
        admit(
            Call.write(OsText.of(real), directory()), question -> withDiff(question, real, bytes));
    if (refusal != null) {
      return refusal;
    }
    String path = OsText.of(real);
    boolean exists = Files.exists(real, LinkOption.NOFOLLOW_LINKS);
    List<Path> folders = FileToolIo.missingParents(real);
    Denial denial =
        Stream.concat(
                folders.stream()
                    .map(folder -> files().judgeWrite(OsText.of(folder), Act.MAKE_DIRECTORY)),
                Stream.ofNullable(files().judgeWrite(path, exists ? Act.MODIFY : Act.CREATE)))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (denial != null) {
      return refuse(denial);
    }
    if (exists
        && !(Files.isRegularFile(real, LinkOption.NOFOLLOW_LINKS) && Files.isWritable(real))) {
      throw new IOException("it is not a writable regular file");
    }
    if (shown != null
        && !Arrays.equals(shown, exists ? FileToolIo.read(real, files()) : new byte[0])) {
      throw new IOException("it changed while the prompt was open; read it again");
    }
    session
        .services()
        .features()
        .forCall(guarantees().contained())
        .forEach(feature -> feature.attachToWrite(this));
    watch(changes);
    markStarted();
    for (Path folder : folders) {
      FileChange made = new FileChange(FileChange.Kind.CREATE, OsText.of(folder), null, true);
      begin(made);
      FileToolIo.makeDirectory(folder, caller.umask());
      watchers.forEach(watcher -> watcher.after(made));
    }
    FileChange change =
        new FileChange(exists ? FileChange.Kind.WRITE : FileChange.Kind.CREATE, path, null, false);
    begin(change);
    FileToolIo.replace(real, bytes, caller.umask());
    watchers.forEach(watcher -> watcher.after(change));
    return new Outcome.Exited(0);
  }

  /** Has the watchers review a change and prepare for it, as the broker would. */
  private void begin(FileChange change) throws IOException {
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
    if (interruption() != null) {
      throw new IOException("the call was cancelled");
    }
    watchers.forEach(watcher -> watcher.before(change));
  }

  private Question withDiff(Question question, Path real, byte[] bytes) {
    byte[] before;
    try {
      before = Files.exists(real) ? FileToolIo.read(real, files()) : new byte[0];
      shown = before;
    } catch (IOException e) {
      before = new byte[0];
      question = question.withDetails(List.of("it replaces content that cannot be shown"));
    }
    return question.withEdit(
        new Question.Edit(OsText.of(real), OsText.decode(before), OsText.decode(bytes)));
  }
}
