package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a subcommand that is not listed may do to git's data. Any of its words may name a file to
 * write, so it can only add objects, replace the index by an index, and give a ref the value that
 * it announced to its hook. Each of these goes through a draft, as git always does.
 *
 * @param announced the approved value of each ref, or none if it is to be deleted
 */
public record AnnouncedWrites(Repository repository, Map<String, Optional<String>> announced)
    implements ChangeWatcher {
  private static final Pattern OBJECT_DRAFT =
      Pattern.compile("objects/(\\p{XDigit}{2}|pack)/tmp_[a-z]+_\\w{6}");
  private static final Pattern OBJECT =
      Pattern.compile(
          "objects/(\\p{XDigit}{2}/\\p{XDigit}+|pack/pack-\\p{XDigit}+\\.(pack|idx|rev))");
  private static final Pattern SCRATCH =
      Pattern.compile(
          "objects/pack/pack-\\p{XDigit}+\\.keep|packed-refs\\.new|(refs/.+|[A-Z_]+|index|packed-refs)\\.lock");
  private static final Pattern FOLDER =
      Pattern.compile("objects/(\\p{XDigit}{2}|pack)|logs(/refs)?|(logs/)?refs/.+");
  private static final String MESSAGE = "COMMIT_EDITMSG";
  private static final String LOGS = "logs/";
  private static final int MAX_REF_BYTES = 4096;

  @Override
  public Review review(FileChange change) {
    String name = nameOf(change.path());
    String source = change.source() == null ? null : nameOf(change.source());
    boolean allowed = name == null ? source == null : allows(change, name, source);
    return allowed
        ? Review.PROCEED
        : new Review.Refuse(
            new Denial(
                Denial.Kind.GIT,
                change.path(),
                "floor.vcs",
                "the git gate lets this subcommand change only objects, the index and approved refs",
                GitDenied.BY_HAND));
  }

  private boolean allows(FileChange change, String name, @Nullable String source) {
    if (change.directory()) {
      return change.source() == null && FOLDER.matcher(name).matches();
    }
    boolean passing = OBJECT_DRAFT.matcher(name).matches() || SCRATCH.matcher(name).matches();
    boolean isLog = name.startsWith(LOGS);
    Optional<String> value = announced.get(isLog ? name.substring(LOGS.length()) : name);
    // Git also logs the current branch's update for HEAD, and need not announce that.
    boolean logged = name.equals(LOGS + "HEAD") ? !announced.isEmpty() : isLog && value != null;
    boolean appended = name.equals(MESSAGE) || logged;
    return switch (change.kind()) {
      case CREATE -> change.source() == null && (passing || appended);
      case WRITE -> appended;
      case METADATA -> passing || appended || OBJECT.matcher(name).matches();
      case DELETE -> passing || (value != null && value.isEmpty());
      case RENAME -> source != null && replaces(name, source, String.valueOf(change.source()));
      case EXCHANGE -> false;
    };
  }

  private boolean replaces(String name, String source, String draft) {
    if (OBJECT.matcher(name).matches()) {
      return OBJECT_DRAFT.matcher(source).matches();
    }
    if (name.equals("packed-refs")) {
      return source.equals("packed-refs.new") && announced.containsValue(Optional.empty());
    }
    if (!source.equals(name + ".lock")) {
      return false;
    }
    try (InputStream content = Files.newInputStream(OsText.path(draft))) {
      String text = OsText.decode(content.readNBytes(MAX_REF_BYTES));
      return name.equals("index")
          ? text.startsWith("DIRC")
          : announced
              .getOrDefault(name, Optional.empty())
              .filter(text.replace(" ", "").strip()::equals)
              .isPresent();
    } catch (IOException e) {
      return false;
    }
  }

  /** Null for a path outside git's data. */
  private @Nullable String nameOf(String path) {
    Path file = OsText.path(path);
    return Stream.of(repository.gitDirectory(), repository.commonDirectory())
        .filter(file::startsWith)
        .map(data -> OsText.of(data.relativize(file)))
        .findFirst()
        .orElse(null);
  }
}
