package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.Invocation;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.features.undo.Selection;
import dev.plinth.supervisor.features.undo.Undo;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalHistory;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.session.Backends;
import dev.plinth.supervisor.session.Workspaces;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** How {@code diff} and {@code undo} are told which changes are meant, as a picocli mixin. */
final class RecordedChanges {
  @Mixin private final SessionOption session = new SessionOption();
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();
  @Mixin private final ProfileOption profile = new ProfileOption();

  static final String ID =
      "A command or an undo, from `plinth diff --list`. Default: the latest command.";

  /** Empty if no command is left to show or undo. */
  Optional<Selection> select(
      Nest nest,
      Distribution distribution,
      Invocation invocation,
      @Nullable String id,
      Selection.Extent extent) {
    if (id != null && session.value().isPresent()) {
      throw new PlinthException("give either an id or --session, not both.");
    }
    Undo.catchUp(nest, workspace(invocation));
    if (id != null) {
      Optional<Selection> named = Selection.call(nest, id, extent);
      if (named.isEmpty()) {
        Predicate<JournalHeader> wanted = header -> header.id().equals(id);
        List<JournalHeader> evicted =
            JournalHistory.holding(nest, wanted).evicted().stream().filter(wanted).toList();
        if (!evicted.isEmpty()) {
          throw new PlinthException(describeEvicted(evicted));
        }
        if (Selection.call(nest, id, new Selection.Extent(true, List.of())).isPresent()) {
          throw new PlinthException(
              "%s changed no file, only refs or the index. `plinth undo --git %<s` takes that back."
                  .formatted(SafeText.line(id)));
        }
        throw new PlinthException(
            "no changes are recorded for \""
                + SafeText.line(id)
                + "\". `plinth diff --list` shows the ids.");
      }
      return named;
    }
    Optional<Selection> ofSession =
        session.value().flatMap(name -> Selection.session(nest, name, extent));
    if (ofSession.isPresent()) {
      return ofSession;
    }
    Path root = workspace(invocation);
    Profile effective =
        load(new Surroundings(nest.home(), root, invocation.environment()), invocation);
    Guarantees guarantees = Backends.select(effective, distribution).guarantees();
    if (!guarantees.recordsChanges()) {
      throw new PlinthException(
          "the "
              + guarantees.tier()
              + " tier cannot see what commands change, so there is no diff or undo here."
              + " `plinth doctor` says why.");
    }
    return session.value().isPresent() ? Optional.empty() : Selection.latest(nest, root, extent);
  }

  /** What an undo that was cut off was about, unless other changes were asked for. */
  Optional<Selection> interrupted(Nest nest, Invocation invocation) {
    return session.value().isEmpty()
        ? Undo.interrupted(nest, workspace(invocation))
        : Optional.empty();
  }

  /** Where nothing was found: the commands that would have been, had the store kept them. */
  List<JournalHeader> evicted(Nest nest, Invocation invocation) {
    Predicate<JournalHeader> wanted =
        header ->
            !header.isUndo()
                && !header.isGit()
                && session.value().map(header.session()::equals).orElse(true);
    JournalHistory history =
        session.value().isPresent()
            ? JournalHistory.holding(nest, wanted)
            : history(nest, invocation);
    return history.beyondUndo(wanted);
  }

  /** Takes at least one, oldest first. */
  static String describeEvicted(List<JournalHeader> evicted) {
    JournalHeader last = evicted.get(evicted.size() - 1);
    long others = evicted.stream().map(JournalHeader::id).distinct().count() - 1;
    return SafeText.line(
        String.format(
            "the undo store, at its limit of age or size, has dropped what it kept for %s (%s) of"
                + " %s%s. Those changes cannot be taken back.",
            last.id(),
            last.subject(),
            last.time().truncatedTo(ChronoUnit.SECONDS),
            others == 0 ? "" : " and for " + others + " before it"));
  }

  JournalHistory history(Nest nest, Invocation invocation) {
    Undo.catchUp(nest, workspace(invocation));
    return Selection.historyOf(nest, workspace(invocation));
  }

  /** Where nothing was found, as the end of a sentence. */
  String scope(Invocation invocation) {
    return SafeText.line(
        session
            .value()
            .map(name -> "session " + name)
            .orElseGet(() -> OsText.of(workspace(invocation))));
  }

  Optional<String> session() {
    return session.value();
  }

  /**
   * Today's floor and secrets, with the folders writable that the selected commands could write.
   */
  FileRules rules(
      Nest nest, Distribution distribution, Invocation invocation, Selection selection) {
    Surroundings where =
        new Surroundings(nest.home(), selection.workspace(), invocation.environment());
    List<String> granted = new ArrayList<>(selection.roots());
    granted.remove(selection.header().workspace());
    return FileRules.of(load(where, invocation), where, distribution.root()).granting(granted);
  }

  private Profile load(Surroundings where, Invocation invocation) {
    return ProfileLoader.system().load(where, profile.value().orElse(null), invocation.directory());
  }

  private Path workspace(Invocation invocation) {
    return Workspaces.choose(invocation.directory(), workspace.value().orElse(null));
  }
}
