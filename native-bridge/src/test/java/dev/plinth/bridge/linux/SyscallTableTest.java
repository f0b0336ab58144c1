package dev.plinth.bridge.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class SyscallTableTest {
  @ParameterizedTest
  @CsvSource({"X86_64, x86_64-linux-gnu-gcc", "AARCH64, aarch64-linux-gnu-gcc"})
  void numbersAreThoseOfTheKernelsHeaders(Architecture architecture, String compiler)
      throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin", compiler)), compiler + " is not installed");
    Process preprocessor =
        new ProcessBuilder(
                "/usr/bin/" + compiler,
                "-E",
                "-dM",
                "-include",
                "asm/unistd.h",
                "-x",
                "c",
                "/dev/null")
            .start();
    Map<String, String> macros = new HashMap<>();
    for (String line :
        new String(preprocessor.getInputStream().readAllBytes(), UTF_8).lines().toList()) {
      String[] words = line.split(" ", 3);
      macros.put(words[1], words.length > 2 ? words[2] : "");
    }
    assertThat(preprocessor.waitFor()).isZero();
    // Headers before Linux 6.6 lack it. Every number from 424 on is the same on both.
    macros.putIfAbsent("__NR_fchmodat2", "452");

    for (Syscall call : Syscall.values()) {
      String value = macros.getOrDefault("__NR_" + call.manualName(), "-1");
      assertThat(Integer.toString(call.number(architecture)))
          .as(call.manualName())
          .isEqualTo(macros.getOrDefault(value, value));
    }
  }
}
