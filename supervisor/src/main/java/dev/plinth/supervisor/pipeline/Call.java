package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Tool;
import dev.plinth.profiles.rules.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Something that an agent wants done.
 *
 * @param subject the script, path or URL; for an argv, its words quoted
 * @param argv empty unless a program is started without a shell
 * @param environment the caller's variables
 */
public record Call(
    Tool tool, String subject, List<String> argv, Path directory, Map<String, String> environment) {

  public static Call script(String text, Path directory, Map<String, String> environment) {
    return new Call(Tool.SH, text, List.of(), directory, environment);
  }

  public static Call argv(List<String> argv, Path directory, Map<String, String> environment) {
    return new Call(Tool.SH, Words.join(argv), List.copyOf(argv), directory, environment);
  }

  public static Call read(String path, Path directory) {
    return new Call(Tool.READ, path, List.of(), directory, Map.of());
  }

  public static Call write(String path, Path directory) {
    return new Call(Tool.WRITE, path, List.of(), directory, Map.of());
  }

  public static Call fetch(String url, Path directory) {
    return new Call(Tool.FETCH, url, List.of(), directory, Map.of());
  }
}
