package dev.plinth.profiles.floor;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.MountTable;
import dev.plinth.profiles.paths.PathTemplates;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Protects the folders on the person's PATH, whose programs run outside containment. */
public final class SearchPath {
  /** An agent may look its shell up on PATH, and starts it before Plinth sees the command. */
  private static final List<String> SHELLS =
      PathTemplates.words(
          !HostSystem.WINDOWS.isCurrent()
              ? "sh bash zsh dash ksh fish csh tcsh nu pwsh powershell"
              : "sh.exe bash.exe zsh.exe nu.exe pwsh.exe powershell.exe cmd.exe");

  private static final List<String> SYSTEM =
      List.of("/usr/bin", "/usr/sbin", "/bin", "/sbin", "/nix/store");

  /** WSL puts Windows' own PATH on Linux's, and those folders are slow to list. */
  private static final Pattern WINDOWS_DRIVE = Pattern.compile("/mnt/[a-z]/");

  private final FilesystemSnapshot snapshot;
  private final ProtectedPaths guards;
  private final Path workspace;

  /** On the floor, though their folders are not pinned: people remove and rename venvs. */
  private final List<Path> shells = new ArrayList<>();

  public SearchPath(FilesystemSnapshot snapshot, ProtectedPaths guards, Path workspace) {
    this.snapshot = snapshot;
    this.guards = guards;
    this.workspace = workspace;
  }

  /**
   * Protects the folders on the PATH from these writable roots.
   *
   * @param bases the folders that a relative entry is taken from
   */
  public void protect(List<Path> writable, List<Path> bases, MountTable mounts) {
    for (Path listed : folders(bases)) {
      LinkResolver.Route route = snapshot.resolve(listed);
      for (Path link : route.links()) {
        if (!workspace.startsWith(link) && writable.stream().anyMatch(link::startsWith)) {
          guards.pins.add(new ProtectedPath(link, DenialReason.ON_PATH, listed, false));
        }
      }
      List<Path> names = new ArrayList<>(List.of(route.target()));
      names.addAll(mounts.aliases(route.target()));
      for (Path folder : names) {
        if (folder.startsWith(workspace) || writable.contains(folder)) {
          protectShells(folder);
        } else if (writable.stream().anyMatch(folder::startsWith)) {
          close(folder);
        } else if (mayLinkInto(writable, folder)) {
          closeLinked(folder, writable);
        }
      }
    }
  }

  /** The shell that would be found at or below a path if the source were put there, or null. */
  public @Nullable Path shellBrought(Path source, Path path, boolean link) {
    for (Path shell : shells) {
      if (shell.startsWith(path) && (link || mayHold(source, path.relativize(shell)))) {
        return shell;
      }
    }
    return null;
  }

  private static boolean mayHold(Path folder, Path inner) {
    Path at = folder;
    for (Path name : inner) {
      if (Files.isSymbolicLink(at)) {
        return true;
      }
      at = at.resolve(name);
    }
    return !Files.notExists(at, LinkOption.NOFOLLOW_LINKS);
  }

  private void protectShells(Path folder) {
    for (String name : SHELLS) {
      Path shell = folder.resolve(name);
      shells.add(shell);
      guards.floor.add(new ProtectedPath(shell, DenialReason.SHELL, shell, false));
      if (!snapshot.resolve(shell).links().isEmpty()) {
        guards.protect(shell, DenialReason.SHELL, false);
      }
    }
  }

  private void close(Path folder) {
    List<Path> programs = new ArrayList<>(List.of(folder));
    for (Path link : snapshot.linksIn(folder)) {
      Path target = snapshot.resolve(link).target();
      // npm link points a program at the project that is being worked on.
      if (!target.startsWith(workspace) && !snapshot.isDirectory(target)) {
        programs.add(link);
      }
    }
    programs.forEach(path -> guards.addToFloor(path, DenialReason.ON_PATH, true));
  }

  /** The system's folders are large, and lead into home only by accident. */
  private boolean mayLinkInto(List<Path> writable, Path folder) {
    Path home = snapshot.resolve(snapshot.where().home()).target();
    return !WINDOWS_DRIVE.matcher(OsText.of(folder)).lookingAt()
        && (SYSTEM.stream().noneMatch(folder::startsWith)
            || writable.stream()
                .anyMatch(root -> !root.startsWith(home) && !root.equals(workspace)));
  }

  /** Installers such as pipx and Homebrew keep a program elsewhere, and link to it from PATH. */
  private void closeLinked(Path folder, List<Path> writable) {
    // Only the few links that matter are watched along their whole way.
    FilesystemSnapshot once = new FilesystemSnapshot(snapshot.where());
    Predicate<Path> isOpen =
        path -> !path.startsWith(workspace) && writable.stream().anyMatch(path::startsWith);
    for (Path link : snapshot.linksIn(folder)) {
      LinkResolver.Route route = once.resolve(link);
      if (!route.target().startsWith(workspace)
          && !once.isDirectory(route.target())
          && (isOpen.test(route.target()) || route.links().stream().anyMatch(isOpen))) {
        guards.addToFloor(link, DenialReason.ON_PATH, true);
      }
    }
  }

  private Set<Path> folders(List<Path> bases) {
    Set<Path> folders = new LinkedHashSet<>(new PathTemplates(snapshot).findEvery("$PATH"));
    String path = snapshot.variable("PATH");
    for (String entry : path.isEmpty() ? new String[0] : path.split(File.pathSeparator, -1)) {
      try {
        if (!entry.startsWith("~")) {
          bases.forEach(base -> folders.add(base.resolve(OsText.path(entry))));
        }
      } catch (InvalidPathException namesNothing) {
        // No shell finds a program there either.
      }
    }
    return folders;
  }
}
