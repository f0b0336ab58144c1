package dev.plinth.profiles.config;

import dev.plinth.profiles.Digest;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** Which content of a project's settings the person has trusted: one file per workspace. */
final class Trust {
  private static final String FORMAT = "plinth-trust 1";

  private final FilesystemSnapshot snapshot;
  private final String workspace;
  private final Path file;

  Trust(FilesystemSnapshot snapshot) {
    this(snapshot, snapshot.where().workspace());
  }

  private Trust(FilesystemSnapshot snapshot, Path folder) {
    this.snapshot = snapshot;
    workspace = OsText.of(snapshot.resolve(folder).target());
    file = snapshot.where().home().resolve(".plinth/trust").resolve(Digest.of(workspace));
  }

  boolean covers(Chain project) {
    String stored = snapshot.read(file).orElse("");
    if (stored.startsWith("plinth-trust ") && !stored.startsWith(FORMAT + "\n")) {
      throw new PlinthException(
          OsText.of(file)
              + " was written by a newer Plinth. Upgrade, or run plinth profile trust again.");
    }
    return stored.equals(entry(project))
        || mainWorktree().filter(main -> new Trust(snapshot, main).isExactly(project)).isPresent();
  }

  private boolean isExactly(Chain project) {
    return snapshot.read(file).orElse("").equals(entry(project));
  }

  /** Any folder can claim to be a linked worktree, so the repository must name it in return. */
  private Optional<Path> mainWorktree() {
    Path marker = OsText.path(workspace).resolve(".git");
    return pointedAt(marker, "gitdir: ")
        .filter(data -> data.resolveSibling("any").endsWith(".git/worktrees/any"))
        .filter(data -> pointedAt(data.resolve("gitdir"), "").equals(Optional.of(marker)))
        .map(data -> data.resolve("../../..").normalize());
  }

  private Optional<Path> pointedAt(Path pointer, String prefix) {
    return snapshot
        .read(pointer)
        .filter(text -> text.startsWith(prefix))
        .map(text -> text.substring(prefix.length()).strip())
        // On Windows, looking at another host's path sends it credentials.
        .filter(text -> !text.matches("(?s)[/\\\\]{2}.*|.*[\\p{Cc}<>\"|?*].*"))
        .map(text -> snapshot.resolve(pointer.resolveSibling(OsText.path(text))).target());
  }

  /** A write that is cut short matches no content, so it needs no more care than this. */
  void grant(Chain project) throws IOException {
    Files.createDirectories(Objects.requireNonNull(file.getParent()));
    Files.write(file, OsText.encode(entry(project)));
  }

  boolean revoke() throws IOException {
    return Files.deleteIfExists(file);
  }

  private String entry(Chain project) {
    return FORMAT + "\n" + project.digest() + "\n" + workspace + "\n";
  }
}
