package dev.plinth.supervisor.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.pipeline.bash.BashReader;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A throwaway home with a repository in it, and a pipeline to put calls to. */
final class PipelineFixture {
  static final Guarantees CONTAINED =
      new Guarantees("full", true, Set.of(Guarantee.values()), List.of(), List.of());
  static final Guarantees UNCONTAINED =
      new Guarantees("none", false, Set.of(), List.of(), List.of());

  private static final String LAYOUT =
      """
      mkdir -p .ssh project/src project/other project/private project/node_modules/a
      echo key > .ssh/id_ed25519; echo '# a' > .bashrc; cd project
      echo '{}' > package.json; echo one | tee tracked.txt clean.txt > private/plan.txt
      git init -q -b main .; git add .
      git -c user.name=T -c user.email=t@example.invalid commit -qm first
      echo mine | tee -a tracked.txt notes.txt src/mine.c other/mine.c node_modules/a/a.js
      ln -s ../.bashrc startup-link; ln -s ../.ssh/id_ed25519 key-link
      """;

  final Path home;
  final Path workspace;
  final Pipeline pipeline;
  private final Surroundings surroundings;
  private int profiles;

  PipelineFixture(Path folder) throws IOException, InterruptedException {
    home = folder.toRealPath();
    workspace = home.resolve("project");
    ProcessBuilder setup = new ProcessBuilder("sh", "-ec", LAYOUT).directory(home.toFile());
    setup.environment().put("HOME", home.toString());
    int status = setup.start().waitFor();
    assumeTrue(status != 127, "git is not installed");
    assertThat(status).isZero();
    if (System.getProperty("tree-sitter-lib") == null) {
      System.setProperty("tree-sitter-lib", home.resolve("natives").toString());
    }
    surroundings = new Surroundings(home, workspace, Map.of());
    pipeline = new Pipeline(new Nest(home), new BashReader());
  }

  Profile profile(String toml) throws IOException {
    Path file = Files.writeString(home.resolve("profile-" + ++profiles + ".toml"), toml);
    return ProfileLoader.system().load(surroundings, file.toString(), home);
  }

  DecisionContext context(Profile profile, Mode mode, Grants grants, Guarantees host) {
    FileRules files = FileRules.of(profile, surroundings, home.resolve("distribution"));
    return new DecisionContext(
        profile, mode, home, workspace, files, grants, host, files::isRootInstructionFile);
  }

  Call sh(String text) {
    return Call.script(text, workspace, Map.of());
  }

  Decision decide(Profile profile, Mode mode, Call call) {
    return pipeline.decide(call, context(profile, mode, Grants.NONE, CONTAINED));
  }
}
