package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.agents.hooks.Agent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The file that starts an agent. */
record AgentProgram(Path file) {
  private static final String CODEX_LAUNCHER = "@openai/codex/bin/codex.js";

  /** Where npm's Codex keeps its own build, by Java's name for the processor. */
  private static final Map<String, String> CODEX_BUILDS =
      Map.of(
          "amd64", "codex-linux-x64/vendor/x86_64-unknown-linux-musl",
          "aarch64", "codex-linux-arm64/vendor/aarch64-unknown-linux-musl");

  static AgentProgram find(Agent agent, Map<String, String> environment) {
    for (String folder : environment.getOrDefault("PATH", "").split(":", -1)) {
      Path program = OsText.path(folder).resolve(agent.label());
      if (program.isAbsolute() && isProgram(program)) {
        return new AgentProgram(withoutLauncher(program));
      }
    }
    throw new PlinthException(
        agent.label() + " is not on PATH, so nothing ran. Install it, or add its folder to PATH.");
  }

  /** What must be readable for the program to start, also where a profile limits reads. */
  Path installation() {
    Path real = LinkResolver.resolve(file);
    Path packages = real;
    while (packages != null && !packages.endsWith("node_modules")) {
      packages = packages.getParent();
    }
    return packages == null ? real : packages;
  }

  /** npm's Codex spends a third of its start in Node, which only finds the build and runs it. */
  private static Path withoutLauncher(Path program) {
    Path real = LinkResolver.resolve(program);
    String build = CODEX_BUILDS.get(System.getProperty("os.arch"));
    if (build == null || !real.endsWith(CODEX_LAUNCHER)) {
      return program;
    }
    // In Node's order: the package's own dependencies, and then its neighbours.
    for (String scope : List.of("../node_modules/@openai", "../..")) {
      Path folder = real.resolveSibling(scope).resolve(build).normalize();
      // A build with this file finds its helpers itself.
      if (Files.exists(folder.resolve("codex-package.json"))
          && isProgram(folder.resolve("bin/codex"))) {
        return folder.resolve("bin/codex");
      }
    }
    return program;
  }

  private static boolean isProgram(Path file) {
    return Files.isRegularFile(file) && Files.isExecutable(file);
  }
}
