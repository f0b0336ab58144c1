package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.AdmittedCall;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The host's Unix sockets that a call may use. */
record GrantedSockets(AdmittedCall call, Nest nest) {
  @Nullable Denial judge(String path) {
    if (isOwn(OsText.path(path))) {
      return NetworkDenials.ownSocket(path);
    }
    if (call.readOnly()) {
      return NetworkDenials.readOnly(Denial.Kind.SOCKET, path);
    }
    return all().contains(path) ? null : NetworkDenials.socket(path);
  }

  List<String> all() {
    if (call.readOnly()) {
      return List.of();
    }
    return call.files().sockets().stream().filter(path -> !isOwn(OsText.path(path))).toList();
  }

  private boolean isOwn(Path socket) {
    return Stream.of(nest.root(), nest.root().resolve("run"))
        .flatMap(GrantedSockets::resolved)
        .anyMatch(socket::startsWith);
  }

  private static Stream<Path> resolved(Path path) {
    try {
      return Stream.of(path.toRealPath());
    } catch (IOException absent) {
      return Stream.empty();
    }
  }
}
