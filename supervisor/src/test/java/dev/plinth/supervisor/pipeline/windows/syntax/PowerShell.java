package dev.plinth.supervisor.pipeline.windows.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Puts questions to the pwsh that the variable PLINTH_TEST_PWSH names. */
public final class PowerShell {
  private PowerShell() {}

  /** Runs a script of the test resources on a JSON file, and returns the JSON that it writes. */
  public static JsonNode ask(String script, Object question, Path folder)
      throws IOException, InterruptedException {
    String pwsh = System.getenv("PLINTH_TEST_PWSH");
    assumeTrue(pwsh != null, "PLINTH_TEST_PWSH does not name a pwsh");
    ObjectMapper json = new ObjectMapper();
    json.writeValue(folder.resolve("question.json").toFile(), question);
    try (InputStream source = PowerShell.class.getResourceAsStream(script)) {
      Files.copy(source, folder.resolve(script));
    }
    ProcessBuilder builder =
        new ProcessBuilder(pwsh, "-NoProfile", "-NonInteractive", "-File", script)
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                folder.toString(),
                "POWERSHELL_TELEMETRY_OPTOUT",
                "1",
                "POWERSHELL_UPDATECHECK",
                "Off",
                "DOTNET_CLI_TELEMETRY_OPTOUT",
                "1",
                "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT",
                "1"));
    Process process = builder.start();
    String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(said).isZero();
    return json.readTree(folder.resolve("answer.json").toFile());
  }
}
