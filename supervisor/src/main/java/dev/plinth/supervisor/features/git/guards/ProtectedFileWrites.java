package dev.plinth.supervisor.features.git.guards;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.features.git.plan.UpstreamFiles;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes the protected files that a plan admitted, at the moment when git tries to. The floor stays
 * closed to git, whose own bytes go nowhere, so no filter, merge or race can change what they hold.
 */
public final class ProtectedFileWrites implements AutoCloseable {
  private static final int MAX_BYTES = 16 << 20;

  private final Repository repository;
  private final ChangeWatcher watcher;
  private final Map<Path, Replacement> files = new HashMap<>();
  private final Set<Path> folders = new TreeSet<>(Collections.reverseOrder());
  private final List<Runnable> releases = new ArrayList<>();

  public ProtectedFileWrites(Repository repository, ChangeWatcher watcher) {
    this.repository = repository;
    this.watcher = watcher;
  }

  /** Must be called before git starts. */
  public void prepare(GitPlan plan, PinnedDirectories pins) throws IOException {
    for (Map.Entry<Path, Optional<Repository.Version>> entry : plan.protectedFiles.entrySet()) {
      Path file = entry.getKey();
      releases.add(pins.hold(file));
      files.put(file, new Replacement(file, entry.getValue().orElse(null)));
      for (Path at = file.getParent();
          at != null && !at.equals(repository.root());
          at = at.getParent()) {
        folders.add(at);
      }
      Files.createDirectories(file.resolveSibling(""));
    }
  }

  public LaunchCallbacks.@Nullable Decoy at(String path) {
    Path file = OsText.path(path);
    return folders.contains(file) ? new KeptFolder() : files.get(file);
  }

  @Override
  public void close() throws IOException {
    try {
      for (Replacement file : files.values()) {
        file.finish();
      }
      for (Path folder : folders) {
        if (TrackedSettings.isEmpty(folder)) {
          Files.deleteIfExists(folder);
        }
      }
    } finally {
      releases.forEach(Runnable::run);
    }
  }

  /** Git removes a folder that it has emptied, and may then need it again. */
  private static final class KeptFolder implements LaunchCallbacks.Decoy {
    @Override
    public boolean opens() {
      return false;
    }

    @Override
    public void opened(int descriptor) {
      new Descriptor(descriptor).close();
    }

    @Override
    public void removed() {}
  }

  private final class Replacement implements LaunchCallbacks.Decoy {
    private final Path path;
    private final Repository.@Nullable Version version;
    private final byte @Nullable [] content;
    private final String before;
    private boolean touched;

    Replacement(Path path, Repository.@Nullable Version version) throws IOException {
      this.path = path;
      this.version = version;
      content = version == null ? null : repository.contentOf(version.blob(), MAX_BYTES);
      if (version != null && content == null) {
        throw GitDenied.unclear(OsText.of(path) + " is protected and larger than 16 MiB");
      }
      before = Files.exists(path) ? repository.blobId(path) : UpstreamFiles.ABSENT;
    }

    @Override
    public synchronized void opened(int descriptor) {
      new Descriptor(descriptor).close();
      try {
        write();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public synchronized void removed() {
      FileChange change = new FileChange(FileChange.Kind.DELETE, OsText.of(path), null, false);
      try {
        touched = true;
        watcher.before(change);
        Files.delete(path);
        watcher.after(change);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** A git that was killed halfway must not leave the file removed. */
    synchronized void finish() throws IOException {
      if (touched) {
        write();
        OwnershipRecord.update(
            repository, made -> made.noteReplaced(path, before, UpstreamFiles.blobOf(version)));
      }
    }

    private void write() throws IOException {
      if (version == null || content == null || Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
        return;
      }
      FileChange change = new FileChange(FileChange.Kind.CREATE, OsText.of(path), null, false);
      touched = true;
      watcher.before(change);
      Files.write(path, content, StandardOpenOption.CREATE_NEW);
      String mode = version.mode().endsWith("755") ? "rwxr-xr-x" : "rw-r--r--";
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
      watcher.after(change);
    }
  }
}
