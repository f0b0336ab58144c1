package dev.plinth.supervisor.sandbox;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Limits that the OS applies before the command starts. Zero means none.
 *
 * @param memoryBytes for backends with a native limit on a whole tree
 * @param processes likewise
 * @param cgroup a cgroup v2 directory that the command joins
 */
public record ResourceCaps(
    long fileSizeBytes, long memoryBytes, long processes, @Nullable Path cgroup) {
  public static final ResourceCaps NONE = new ResourceCaps(0, 0, 0, null);
}
