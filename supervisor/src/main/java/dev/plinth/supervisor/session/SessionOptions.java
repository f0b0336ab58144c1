package dev.plinth.supervisor.session;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What fixes a session's limits.
 *
 * @param workspace null for the repository around {@code directory}, or else that directory
 * @param profile a name or a file; null for the configured one
 * @param mode null for the saved mode
 * @param additions settings of the person that are in no file
 */
public record SessionOptions(
    Path directory,
    Map<String, String> environment,
    @Nullable Path workspace,
    @Nullable String profile,
    @Nullable Mode mode,
    boolean planFirst,
    List<Setting> additions) {

  public SessionOptions(
      Path directory,
      Map<String, String> environment,
      @Nullable Path workspace,
      @Nullable String profile,
      @Nullable Mode mode) {
    this(directory, environment, workspace, profile, mode, false, List.of());
  }
}
