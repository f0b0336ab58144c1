package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A session's temp, tools, policies and gates' sockets, at a path short enough for a socket's
 * address.
 */
final class SessionFolder {
  private static final String NAME = "plinth-session-";

  /** How every session's folder starts. It is also a pattern. */
  static final String PREFIX = "/private/tmp/" + NAME;

  /** Apple's mktemp prefers the person's own temp to TMPDIR, unless it is given a template. */
  private static final String MKTEMP =
      """
      #!/bin/sh
      for word do case $word in --?*|-p*|-[dqu]*p*) exec /usr/bin/mktemp "$@";; esac; done
      flags= prefix=
      while getopts :dqut: flag; do
        case $flag in
          t) prefix=$OPTARG;;
          [dqu]) flags=$flags$flag;;
          *) exec /usr/bin/mktemp "$@";;
        esac
      done
      shift $((OPTIND - 1))
      if [ -n "$prefix" ] || [ $# = 0 ]; then
        set -- "${TMPDIR%/}/${prefix:-tmp}.XXXXXXXXXX" "$@"
      fi
      exec /usr/bin/mktemp ${flags:+-$flags} "$@"
      """;

  private static final String XCRUN_CACHE = "xcrun_db";

  private final Path root;
  private final AtomicInteger sockets = new AtomicInteger();

  SessionFolder(@Nullable Path xcrunCache) throws IOException {
    Path parent = Path.of("/tmp").toRealPath();
    try {
      root = Files.createTempDirectory(parent, NAME);
      Files.createDirectory(root.resolve("tmp"));
      Path tools = Files.createDirectory(OsText.path(toolsBeside(temp())));
      Files.setPosixFilePermissions(
          Files.writeString(tools.resolve("mktemp"), MKTEMP),
          PosixFilePermissions.fromString("r-x------"));
      // Without it, each tool's first start in a session takes seconds.
      if (xcrunCache != null && Files.isReadable(xcrunCache)) {
        Files.copy(
            Files.copy(xcrunCache, tools.resolve(XCRUN_CACHE)), OsText.path(xcrunCache(false)));
      }
    } catch (IOException e) {
      throw new IOException("make a folder in " + parent + " (" + e + ")", e);
    }
  }

  String temp() {
    return OsText.of(root.resolve("tmp"));
  }

  /** What commands can read and run, and cannot change. */
  static String toolsBeside(String temp) {
    return temp.substring(0, temp.lastIndexOf('/')) + "/tools";
  }

  /** Apple's launchers run what this file names, so the git gate's is one that nobody can write. */
  String xcrunCache(boolean privileged) {
    return (privileged ? toolsBeside(temp()) : temp()) + "/" + XCRUN_CACHE;
  }

  /**
   * A policy goes by file, since it can outgrow a command line. No command can read or change it.
   */
  Path writePolicy(String name, String policy) throws IOException {
    try {
      return Files.write(root.resolve(name), OsText.encode(policy));
    } catch (IOException e) {
      throw new IOException("write a policy in " + root + " (" + e + ")", e);
    }
  }

  /** Beside temp, where no command can replace it. */
  Path newSocket() {
    return root.resolve("gate-" + sockets.incrementAndGet());
  }

  void remove() {
    FileTrees.remove(root);
  }
}
