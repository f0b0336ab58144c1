package dev.plinth.supervisor.network;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.call.CallSetup;
import dev.plinth.supervisor.host.Nest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The host's Unix sockets that a call may use. Links are followed at each use. */
record GrantedSockets(CallSetup call, Nest nest) {
  @Nullable Denial judge(String path) {
    if (isOwn(path)) {
      return Denials.ownSocket(path);
    }
    if (call.readOnly()) {
      return Denials.readOnly(Denial.Kind.SOCKET, path);
    }
    return all().contains(path) ? null : Denials.socket(path);
  }

  List<String> all() {
    return List.of();
  }

  private boolean isOwn(String path) {
    return OsText.path(path).startsWith(nest.root());
  }
}
