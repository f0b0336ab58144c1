package dev.plinth.platform.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.platform.support.Home;
import dev.plinth.supervisor.daemon.unix.ProtocolFuzzer;
import dev.plinth.supervisor.features.git.GitArgumentsFuzzer;
import dev.plinth.supervisor.features.network.proxy.ProxyFuzzer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Puts each fuzzer's seeds, past findings among them, through its checks. */
@EnabledOnOs({OS.LINUX, OS.MAC})
@Tag("once")
class SeedsTest {
  private static final Pattern ESCAPE = Pattern.compile("\\\\x(\\p{XDigit}{2})");

  @BeforeAll
  static void start() {
    ClassifierFuzzer.fuzzerInitialize();
  }

  @AfterAll
  static void stop() {
    ClassifierFuzzer.fuzzerTearDown();
  }

  @TestFactory
  List<DynamicTest> everySeedPasses() throws IOException {
    Map<String, Consumer<byte[]>> targets =
        Map.of(
            "protocol", ProtocolFuzzer::fuzzerTestOneInput,
            "proxy", ProxyFuzzer::fuzzerTestOneInput,
            "rules", RulesFuzzer::fuzzerTestOneInput,
            "classifier", ClassifierFuzzer::fuzzerTestOneInput,
            "git", GitArgumentsFuzzer::fuzzerTestOneInput);
    List<DynamicTest> tests = new ArrayList<>();
    for (Map.Entry<String, Consumer<byte[]>> target : targets.entrySet()) {
      String seeds = "platform-tests/src/test/resources/fuzz/" + target.getKey() + ".txt";
      for (String line : Files.readAllLines(Home.CHECKOUT.resolve(seeds), ISO_8859_1)) {
        tests.add(
            DynamicTest.dynamicTest(
                target.getKey() + ": " + line, () -> target.getValue().accept(bytes(line))));
      }
    }
    return tests;
  }

  private static byte[] bytes(String line) {
    return ESCAPE
        .matcher(line)
        .replaceAll(
            it -> Matcher.quoteReplacement("" + (char) HexFormat.fromHexDigits(it.group(1))))
        .getBytes(ISO_8859_1);
  }
}
