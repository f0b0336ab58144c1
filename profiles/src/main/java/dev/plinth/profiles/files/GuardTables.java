package dev.plinth.profiles.files;

import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.Floor;
import dev.plinth.profiles.floor.ProtectedPath;
import dev.plinth.profiles.floor.ProtectedPaths;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import dev.plinth.profiles.secrets.Transcripts;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that is protected: what a resolved profile guards, and the agents' transcripts. Each run of
 * an agent adds a transcript, so those are looked up again without resolving the profile again.
 */
final class GuardTables {
  final ResolvedProfile resolved;

  /** Of the transcripts alone. */
  final FilesystemSnapshot snapshot;

  final List<ProtectedPath> floorPaths;
  final List<ProtectedPath> hiddenPaths;
  final List<ProtectedPath> pins;
  final Floor.Entries floor;
  final PathTable<ProtectedPath> hidden;

  GuardTables(ResolvedProfile resolved) {
    this.resolved = resolved;
    snapshot = new FilesystemSnapshot(resolved.snapshot.where());
    ProtectedPaths transcripts = new ProtectedPaths(snapshot);
    new Transcripts(snapshot)
        .find(resolved.ownProjects)
        .forEach(path -> transcripts.hide(path, DenialReason.SECRET));
    resolved.guardSecondMounts(transcripts);
    resolved.refuseBlindSpots(transcripts, snapshot);
    floorPaths = concat(resolved.guards.floor, transcripts.floor);
    hiddenPaths = concat(resolved.guards.hidden, transcripts.hidden);
    pins = concat(resolved.guards.pins, transcripts.pins);
    NameMatching matching = resolved.matching;
    floor =
        new Floor.Entries(
            resolved.workspace,
            matching,
            table(floorPaths, matching),
            resolved.floorNames,
            PathTable.of(resolved.guards.hooksAndConfig, matching),
            table(pins, matching),
            resolved.starts);
    hidden = table(hiddenPaths, matching);
  }

  private static List<ProtectedPath> concat(List<ProtectedPath> one, List<ProtectedPath> other) {
    return Stream.concat(one.stream(), other.stream()).toList();
  }

  private static PathTable<ProtectedPath> table(
      List<ProtectedPath> entries, NameMatching matching) {
    PathTable<ProtectedPath> table = new PathTable<>(matching);
    entries.forEach(entry -> table.put(entry.path(), entry));
    return table;
  }
}
