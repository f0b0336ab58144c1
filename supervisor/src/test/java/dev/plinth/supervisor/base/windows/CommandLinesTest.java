package dev.plinth.supervisor.base.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommandLinesTest {
  @Test
  void splitsAsTheCRuntimeDoes() {
    assertThat(CommandLines.split("\"a b\" c\\\\d e\\\"f g\\\\\"h i\" \"\" \"j\"\"k\""))
        .containsExactly("a b", "c\\\\d", "e\"f", "g\\h i", "", "j\"k");
  }

  @Test
  void anyArgumentsSurviveTheRoundTrip() {
    Random random = new Random(7);
    String alphabet = "a \t\\\"*%&\n";
    for (int round = 0; round < 5000; round++) {
      List<String> argv =
          Stream.generate(
                  () ->
                      random
                          .ints(random.nextInt(6), 0, alphabet.length())
                          .mapToObj(i -> alphabet.substring(i, i + 1))
                          .collect(Collectors.joining()))
              .limit(3)
              .toList();
      assertThat(CommandLines.split(CommandLines.join(argv))).isEqualTo(argv);
    }
  }

  @Test
  void aBatchFilesArgumentsNeverLeaveTheirQuotation() {
    assertThat(CommandLines.forBatchFile("C:\\a b.cmd", List.of("-x", "\"&calc", "dir \\", "")))
        .isEqualTo("\"C:\\a b.cmd\" -x \"\"\"&calc\" \"dir \\\\\" \"\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CommandLines.forBatchFile("a.cmd", List.of("x\ny")));
  }
}
