package dev.plinth.supervisor.pipeline.windows.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Checks our reading of PowerShell against PowerShell's own parser, which runs none of the text.
 */
class PowerShellOracleTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static final List<String> UNDERSTOOD =
      List.of(
          "Get-ChildItem -Recurse -Filter *.java | Select-Object -First 5 Name,Length",
          "gc 'it''s.txt' -TotalCount:3; ls \"a `\"b`\" c\" # rm x",
          "git log --oneline -n 5 -- src/a.c && git status || echo no",
          "echo 'rm x; $(calc)' 2>&1 >out.txt 2>$null",
          "& 'Remove-Item' \u2013Path \u2018a b\u2019, c <# d #> `\n -Force",
          "'text' >> .git\\config",
          "ls |\n  foreach Name");

  private static final List<String> PIECES =
      List.of(
          "gc", "rm", "x.txt", "a", ".\\b", " ", " ", " ", " ", " ", " ", " ", "-Path", "-", "--",
          "--%", "\u2013", ":", ",", ";", "|", "&", "&&", "||", "\n", "\r", "'", "'", "\"", "\"",
          "\u2019", "\u201d", "`", "#", "<#", "#>", ">", ">>", "2", "*", "<", "$", "$null", "$true",
          "$x", "@", "(", ")", "{", "}", "[", "]", "=", ".", "1", "kb", "?", "%", "if", "exit",
          "\t", "!", "+", "'q'", "\"q\"");

  @TempDir Path folder;

  @Test
  void whatWeClaimToUnderstandIsWhatPowerShellParses() throws Exception {
    List<String> texts = new ArrayList<>(UNDERSTOOD);
    assertThat(texts).allMatch(text -> parse(text).doubts().isEmpty());
    Random random = new Random(7);
    while (texts.size() < 20_000) {
      String text =
          (random.nextInt(4) > 0 ? "gc " : "")
              + random
                  .ints(1 + random.nextInt(7), 0, PIECES.size())
                  .mapToObj(PIECES::get)
                  .collect(Collectors.joining());
      if (parse(text).doubts().isEmpty()) {
        texts.add(text);
      }
    }

    JsonNode theirs = PowerShell.ask("parse.ps1", texts, folder);

    List<String> disagreements = new ArrayList<>();
    int compared = 0;
    for (int i = 0; i < texts.size(); i++) {
      // Text with a syntax error runs nothing at all.
      if (!theirs.get(i).isNull()) {
        compared++;
        String ours = describe(parse(texts.get(i)));
        if (!ours.equals(theirs.get(i).asText())) {
          disagreements.add(JSON.writeValueAsString(List.of(texts.get(i), ours, theirs.get(i))));
        }
      }
    }
    assertThat(
            disagreements.stream()
                .distinct()
                .sorted(Comparator.comparing(String::length))
                .limit(40))
        .isEmpty();
    assertThat(compared).isGreaterThan(texts.size() / 2);
  }

  private static Parsed parse(String text) {
    return PowerShellParser.parse(text, new WindowsVariables(Map.of()));
  }

  /** The same notation as parse.ps1 writes. */
  private static String describe(Parsed parsed) {
    StringBuilder description = new StringBuilder();
    for (Statement statement : parsed.statements()) {
      description.append(statement.link() == Statement.Link.PIPED ? "|" : ";");
      for (Token word : statement.words()) {
        description
            .append(
                word.kind() == Token.Kind.PARAMETER
                    ? "P"
                    : word.kind() == Token.Kind.LISTED ? "," : "")
            .append("<" + word.text() + ">");
      }
      statement.writes().forEach(target -> description.append("W<" + target.text() + ">"));
    }
    return description.toString();
  }
}
