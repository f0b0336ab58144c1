package dev.plinth.supervisor.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What to run. Strings are {@link dev.plinth.profiles.OsText}.
 *
 * @param argv the first word is looked up on the PATH of {@code environment}
 */
public record Command(
    List<String> argv, Map<String, String> environment, Path directory, int umask, Stdio stdio) {}
