package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** A session's temp and its gates' sockets, at a path short enough for a socket's address. */
final class SessionFolder {
  private static final String NAME = "plinth-session-";

  /** How every session's folder starts. It is also a pattern. */
  static final String PREFIX = "/private/tmp/" + NAME;

  private final Path root;
  private final AtomicInteger sockets = new AtomicInteger();

  SessionFolder() throws IOException {
    Path parent = Path.of("/tmp").toRealPath();
    try {
      root = Files.createTempDirectory(parent, NAME);
      Files.createDirectory(root.resolve("tmp"));
    } catch (IOException e) {
      throw new IOException("make a folder in " + parent + " (" + e + ")", e);
    }
  }

  String temp() {
    return OsText.of(root.resolve("tmp"));
  }

  /** Beside temp, where no command can replace it. */
  Path newSocket() {
    return root.resolve("gate-" + sockets.incrementAndGet());
  }

  void remove() {
    FileTrees.remove(root);
  }
}
