package dev.plinth.supervisor.sandbox.linux.mounts;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The git gate's endpoint where a command may not be able to connect to anything. The shim makes a
 * socket pair and writes "PID DESCRIPTOR" to this FIFO, and the supervisor takes that end.
 */
final class GateFifo implements AutoCloseable {
  private static final Pattern KNOCK = Pattern.compile("(\\d{1,9}) (\\d{1,9})\n");

  private final Path path;
  private final LaunchCallbacks.GateEndpoint endpoint;
  private final Descriptor fifo;

  GateFifo(Path path, LaunchCallbacks.GateEndpoint endpoint) throws ErrnoException {
    this.path = path;
    this.endpoint = endpoint;
    Kernel.call(Syscall.MKNODAT, AT_FDCWD, OsText.encode(address()), Stat.S_IFIFO | 0600, 0);
    this.fifo = FileCalls.open(AT_FDCWD, OsText.encode(address()), O_RDWR | O_NONBLOCK, 0);
  }

  String address() {
    return OsText.of(path);
  }

  /** Answers knocks from the command's tree until that is gone, and then closes. */
  void serve(Running running) {
    CompletableFuture<Void> woken = running.treeGone().thenRun(this::wake);
    Background.run(
        () -> {
          byte[] knocks = new byte[4096];
          try {
            while (!running.treeGone().isDone()) {
              Matcher knock =
                  KNOCK.matcher(
                      new String(knocks, 0, fifo.read(knocks), StandardCharsets.ISO_8859_1));
              while (knock.find()) {
                admit(running, knock.group(1), Integer.parseInt(knock.group(2)));
              }
            }
          } catch (ErrnoException e) {
            running.killTree();
          }
          woken.join();
          close();
        });
  }

  @Override
  public void close() {
    fifo.close();
    FileTrees.remove(path);
  }

  private void wake() {
    // If the FIFO is full, the reader is about to wake anyway.
    Kernel.attempt(Syscall.WRITE, fifo, new byte[1], 1);
  }

  private void admit(Running running, String idInside, int number) {
    for (long process : running.processIds()) {
      try (Descriptor pidfd = Kernel.open(Syscall.PIDFD_OPEN, process, 0)) {
        if (Proc.field(Proc.host().read(process + "/status"), "NSpid").endsWith("\t" + idInside)) {
          try (Descriptor socket = Kernel.open(Syscall.PIDFD_GETFD, pidfd, number, 0)) {
            Kernel.call(
                Syscall.SENDTO, socket, new byte[1], 1, Sockets.MSG_DONTWAIT_NOSIGNAL, 0, 0);
            endpoint.accept(socket.release());
          }
        }
      } catch (ErrnoException endedOrNoSocket) {
        // Only the process that knocked falsely is left waiting.
      }
    }
  }
}
