package dev.plinth.profiles.files;

import java.util.Optional;
import java.util.Set;

/**
 * The settings files that commands read without their secrets, for a backend that keeps up with
 * what the host saves while a command runs.
 *
 * @param paths resolved, whether or not they exist or hold a secret now
 */
public record FilteredFiles(Set<String> paths, Filter filter) {
  /** Takes the secrets out of one of the files. */
  public interface Filter {
    /** Empty if the text holds none. */
    Optional<String> withoutSecrets(String path, String text);
  }
}
