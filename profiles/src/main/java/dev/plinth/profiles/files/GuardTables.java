package dev.plinth.profiles.files;

import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.Floor;
import dev.plinth.profiles.floor.ProtectedPath;
import dev.plinth.profiles.floor.ProtectedPaths;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import dev.plinth.profiles.secrets.Transcripts;
import java.nio.file.Path;
import java.util.List;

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
    Transcripts.Found found = new Transcripts(snapshot).find(resolved.ownProjects);
    // A look at each session's folder would slow every call, so a link that the person makes in
    // one is followed only once there is a new transcript.
    FilesystemSnapshot unwatched = new FilesystemSnapshot(snapshot.where());
    List<ProtectedPaths> all =
        List.of(
            resolved.guards,
            hide(found.existing(), snapshot),
            hide(found.ofSubagents(), unwatched));
    floorPaths = all.stream().flatMap(paths -> paths.floor.stream()).toList();
    hiddenPaths = all.stream().flatMap(paths -> paths.hidden.stream()).toList();
    pins = all.stream().flatMap(paths -> paths.pins.stream()).toList();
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

  private ProtectedPaths hide(List<Path> transcripts, FilesystemSnapshot seen) {
    ProtectedPaths paths = new ProtectedPaths(seen);
    transcripts.forEach(path -> paths.hide(path, DenialReason.SECRET));
    resolved.guardSecondMounts(paths);
    resolved.refuseBlindSpots(paths, seen);
    return paths;
  }

  private static PathTable<ProtectedPath> table(
      List<ProtectedPath> entries, NameMatching matching) {
    PathTable<ProtectedPath> table = new PathTable<>(matching);
    entries.forEach(entry -> table.put(entry.path(), entry));
    return table;
  }
}
