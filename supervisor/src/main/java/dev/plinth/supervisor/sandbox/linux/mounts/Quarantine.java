package dev.plinth.supervisor.sandbox.linux.mounts;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Nest;
import java.time.Instant;
import java.util.function.Consumer;

/** Moves a new floor path to where no tool will load it, and says so. Nothing is deleted. */
record Quarantine(Nest nest, Consumer<Denial> denials) {
  /** An empty path only passes the denial on. */
  void move(String path, Denial broken) {
    if (path.isEmpty()) {
      denials.accept(broken);
      return;
    }
    String outcome;
    try {
      outcome = "It was made, and has been moved to " + rename(path) + ".";
    } catch (ErrnoException | PlinthException e) {
      outcome =
          "It was made and could NOT be moved ("
              + e.getMessage()
              + "). Look at it before you use this folder.";
    }
    denials.accept(
        new Denial(
            Denial.Kind.WRITE,
            path,
            broken.rule(),
            broken.reason(),
            outcome + " " + broken.remedy()));
  }

  private String rename(String path) throws ErrnoException {
    int cut = path.lastIndexOf('/');
    byte[] name = OsText.encode(path.substring(cut + 1));
    String newName =
        path.substring(cut + 1)
            + ".quarantined-"
            + Instant.now().toEpochMilli()
            + "-"
            + Integer.toHexString(path.hashCode());
    // A process that is still running could swap a directory for a link to someone else's.
    try (Descriptor parent =
        FileCalls.pin(
            AT_FDCWD,
            OsText.encode(path.substring(0, cut + 1)),
            O_DIRECTORY,
            RESOLVE_NO_SYMLINKS)) {
      String inNest = OsText.of(nest.directory("quarantine")) + "/" + newName;
      if (Kernel.attempt(Syscall.RENAMEAT, parent, name, AT_FDCWD, OsText.encode(inNest)) == 0) {
        return inNest;
      }
      // The nest is on another filesystem.
      Kernel.call(Syscall.RENAMEAT, parent, name, parent, OsText.encode(newName));
      return path.substring(0, cut + 1) + newName;
    }
  }
}
