package dev.plinth.supervisor.features.network.credentials;

import dev.plinth.profiles.network.Endpoint;
import java.util.List;

/** A secret that the proxy puts into requests for some hosts. */
public sealed interface Credential permits VariableCredential, SavedLogin {
  /** The variable or file that it comes from. */
  String name();

  List<Endpoint> hosts();

  /** The secret texts that are known so far, which no response may show. */
  List<String> secrets();

  default boolean isFor(Endpoint target) {
    return hosts().stream().anyMatch(target::isSameServer);
  }
}
