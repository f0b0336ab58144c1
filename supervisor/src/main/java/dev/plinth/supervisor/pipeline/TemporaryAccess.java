package dev.plinth.supervisor.pipeline;

import java.util.List;

/**
 * The access that an approval gives to that one call.
 *
 * @param hosts each as {@code host:port}
 * @param paths absolute paths of credentials that become readable
 * @param variables names of variables that stay in the environment
 */
public record TemporaryAccess(List<String> hosts, List<String> paths, List<String> variables) {
  public static final TemporaryAccess NOTHING =
      new TemporaryAccess(List.of(), List.of(), List.of());

  public boolean isEmpty() {
    return equals(NOTHING);
  }
}
