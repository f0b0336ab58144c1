package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.nio.file.Path;
import java.util.List;

/** The git gate's endpoint for one command. No other command's policy lets it connect here. */
final class GateSocket implements AutoCloseable {
  private final Path path;
  private final Descriptor listener;
  private final List<Descriptor> bell;

  GateSocket(Path path, LaunchCallbacks.GateEndpoint endpoint) throws ErrnoException {
    this.path = path;
    try (Descriptor socket = UnixSockets.listen(OsText.encode(address()))) {
      // Shutting a listener down does not wake accept on macOS.
      bell = Descriptor.pipe();
      listener = new Descriptor(socket.release());
    }
    Background.run(() -> serve(endpoint));
  }

  String address() {
    return OsText.of(path);
  }

  @Override
  public void close() {
    bell.get(1).close();
    FileTrees.remove(path);
  }

  private void serve(LaunchCallbacks.GateEndpoint endpoint) {
    try (listener;
        Descriptor rung = bell.get(0)) {
      while (Descriptor.poll(Descriptor.POLLIN, -1, listener.number(), rung.number())[1] == 0) {
        endpoint.accept(UnixSockets.accept(listener).release());
      }
    } catch (ErrnoException e) {
      // The endpoint is now closed, and the shim says that it cannot reach the gate.
    }
  }
}
