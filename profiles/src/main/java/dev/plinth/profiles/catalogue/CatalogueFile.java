package dev.plinth.profiles.catalogue;

import dev.plinth.profiles.rules.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The built-in list, indexed by program. Patterns stay text until a command needs them. */
final class CatalogueFile {
  /**
   * One line, for one of its programs.
   *
   * @param program as the line spells it, which may be a path
   * @param rest what follows the programs
   */
  record Line(String section, String program, String rest) {
    List<String> terms() {
      return Words.split(rest);
    }
  }

  static final CatalogueFile BUILT_IN = new CatalogueFile();

  private final Map<String, List<Line>> byProgram = new HashMap<>();
  private final Map<String, List<String>> variables = new HashMap<>();

  private CatalogueFile() {
    String section = "";
    for (String line : read().split("\n", -1)) {
      if (line.startsWith("[")) {
        section = line.substring(1, line.indexOf(']'));
      } else if (section.endsWith("-variables") && !line.startsWith("#")) {
        variables.putIfAbsent(section, new ArrayList<>());
        variables(section).addAll(Words.split(line));
      } else if (!line.isBlank() && !line.startsWith("#")) {
        int end = (line + " ").indexOf(' ');
        String rest = line.substring(end);
        for (String program : CommandPattern.alternatives(line.substring(0, end).strip())) {
          String name = program.substring(program.indexOf('/') + 1);
          byProgram.putIfAbsent(name, new ArrayList<>());
          linesOf(name).add(new Line(section, program, rest));
        }
      }
    }
  }

  List<Line> linesOf(String program) {
    return byProgram.getOrDefault(program, List.of());
  }

  List<String> variables(String section) {
    return variables.getOrDefault(section, List.of());
  }

  private static String read() {
    try (InputStream in = CatalogueFile.class.getResourceAsStream("commands.txt")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
