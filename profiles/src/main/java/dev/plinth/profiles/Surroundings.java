package dev.plinth.profiles;

import java.nio.file.Path;
import java.util.Map;

/**
 * Where a call is made.
 *
 * @param environment the client's own variables, before any is filtered out
 */
public record Surroundings(Path home, Path workspace, Map<String, String> environment) {}
