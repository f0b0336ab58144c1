package dev.plinth.supervisor.pipeline.windows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.plinth.supervisor.pipeline.windows.syntax.PowerShell;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks commands.toml against PowerShell's own account of its cmdlets. */
class CatalogueOracleTest {
  @TempDir Path folder;

  @Test
  void aliasesAndParametersAreThoseOfPowerShell() throws Exception {
    Map<String, CommandEntry> entries = WindowsCommands.POWERSHELL.entries();

    JsonNode theirs = PowerShell.ask("cmdlets.ps1", entries.keySet(), folder);

    // These are no cmdlets, or exist only on Windows.
    assertThat(entries.keySet().stream().filter(name -> !theirs.has(name)))
        .isSubsetOf(
            "exit",
            "Set-Acl",
            "Compress-Archive",
            "Expand-Archive",
            "ac",
            "cat",
            "cp",
            "kill",
            "ls",
            "mv",
            "rm",
            "rmdir",
            "sc",
            "sort",
            "start",
            "tee",
            "write",
            "md",
            "mkdir");
    for (String name : entries.keySet().stream().filter(theirs::has).toList()) {
      CommandEntry ours = entries.get(name);
      JsonNode cmdlet = theirs.get(name);
      assertThat(ours.name()).isEqualTo(cmdlet.get("name").asText());
      ours.options()
          .forEach(
              (parameter, role) ->
                  assertThat(cmdlet.get("parameters").path(parameter).path("switch").asText())
                      .as("%s -%s", name, parameter)
                      .isEqualTo("" + !role.takesValue()));
      List<Integer> places =
          ours.positions().stream()
              .filter(ours.options()::containsKey)
              .map(parameter -> cmdlet.get("parameters").get(parameter).get("position").asInt())
              .toList();
      assertThat(places).as(name).isEqualTo(IntStream.range(0, places.size()).boxed().toList());
    }
  }
}
