package dev.plinth.platform.features.limits;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every hog here is bounded, so a limit that fails costs the machine little. */
@DisabledOnOs(OS.WINDOWS)
class LimitsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String HOG =
      "python3 -c 'import time; held = b\"x\" * (%d << 20); time.sleep(%s)'";

  private final Folder project = HOME.newProject();

  @Test
  void aForkStormEndsAloneWhileAnotherSessionGoesOn() {
    String profile = HOME.profile("[limits]\nprocesses = 20");
    CompletableFuture<Result> neighbour =
        Concurrently.get(
            () ->
                project.contained(
                    "touch ready; until [ -e go ]; do sleep 0.05; done; echo fine",
                    "--profile",
                    profile));
    Folder.eventually("the neighbour runs", () -> project.has("ready") || neighbour.isDone());

    Result storm =
        project.contained(
            "for n in $(seq 60); do (sleep 30 &); done; sleep 30; touch survived",
            "--profile",
            profile);
    project.write("go", "");

    assertThat(storm.status()).isNotZero();
    assertThat(storm.err()).containsOnlyOnce("limits.processes");
    assertThat(project.has("survived")).isFalse();
    assertThat(neighbour.join()).isEqualTo(new Result(0, "fine\n", ""));
  }

  @Test
  void memoryIsAddedUpOverTheTreeAndReported() throws IOException {
    Path report = HOME.path().resolve("memory.json");
    Result result =
        project.contained(
            "for n in 1 2 3; do " + HOG.formatted(50, "30") + " & done; wait; touch survived",
            "--profile",
            HOME.profile("[limits]\nmemory = '100MiB'"),
            "--report",
            report.toString());

    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("100 MiB", "limits.memory");
    assertThat(project.has("survived")).isFalse();
    JsonNode json = new ObjectMapper().readTree(report.toFile());
    assertThat(json.findValue("limit").asText()).isEqualTo("memory");
    assertThat(json.findValue("peak_memory_bytes").asLong()).isGreaterThan(90L << 20);
    assertThat(json.findValue("cpu_ms").asLong()).isPositive();
  }

  @Test
  void reservedAndSharedMemoryIsNotHeldAgainstACommand() {
    Result result =
        project.contained(
            """
            python3 - <<'END'
            import mmap, os, time
            reserved = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)
            held = b'x' * (40 << 20)
            os.fork(), os.fork()
            time.sleep(0.5)
            END
            """,
            "--profile",
            HOME.profile("[limits]\nmemory = '100MiB'"));
    assertThat(result).isEqualTo(new Result(0, "", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "head -c %d /dev/zero >big",
        "python3 -c 'import pathlib; pathlib.Path(\"big\").write_bytes(bytes(%d))'"
      })
  void aFileStopsAtTheLimit(String writer) throws IOException {
    String profile = HOME.profile("[limits]\nfile_size = '1MiB'");
    assertThat(project.contained(writer.formatted(1 << 20), "--profile", profile))
        .isEqualTo(new Result(0, "", ""));

    Result result = project.contained(writer.formatted(2 << 20), "--profile", profile);
    assertThat(result.status()).isNotZero();
    // Python ignores the signal, and then only a broker knows which file to look at.
    if (Home.hasBroker() || !writer.startsWith("python")) {
      assertThat(result.err()).contains("limits.file_size");
    }
    assertThat(Files.size(project.path().resolve("big"))).isEqualTo(1 << 20);
  }
}
