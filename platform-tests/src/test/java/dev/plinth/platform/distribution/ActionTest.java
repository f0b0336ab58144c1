package dev.plinth.platform.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The composite action's script, with the variables that a runner would set. */
@DisabledOnOs(OS.WINDOWS)
@Tag("once")
class ActionTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void aStepSetsOutputsButCannotSteerLaterSteps() {
    Folder project = HOME.newProject();
    project.write("build.sh", "echo LD_PRELOAD=x >> \"$GITHUB_ENV\"\n");
    Result result = step(project, "ci", "echo a=1 >> \"$GITHUB_OUTPUT\"\nsh build.sh\ntouch later");
    assertThat(result.status()).as("%s", result).isNotZero();
    assertThat(HOME.folder().read("runner/output")).isEqualTo("a=1\n");
    assertThat(HOME.folder().read("runner/env")).isEmpty();
    assertThat(project.has("later")).isFalse();
    assertThat(HOME.folder().read("report.json")).contains("\"version\"");
  }

  @Test
  void aStepGetsNoEarlierFileNoRunnerKeyAndNoToolToChange() {
    Folder runner = HOME.at(HOME.folder().write("host/.credentials", "fixture-key\n").getParent());
    Folder project = HOME.newProject();
    String temp = runner.path() + "/_work/_temp";
    List<String> secrets =
        List.of(
            "../../.credentials_rsaparams",
            "_runner_file_commands/set_env_1",
            "_runner_file_commands/set_output_1",
            "_github_home/.ssh/id",
            "earlier-step.sh");
    runner.bare("mkdir -p _work/_temp");
    secrets.forEach(name -> runner.write("_work/_temp/" + name, "fixture-key\n"));
    runner.write("_work/_temp/_github_workflow/event.json", "event\n");
    runner.write("_work/_temp/_runner_file_commands/set_output_2", "");
    runner.write("_work/_temp/tool/lib/text", "tool\n");
    runner.write("_work/_temp/tool/bin/tool", "#!/bin/sh\ncat ${0%/*}/../lib/text\n");
    runner.write("_work/_temp/included.config", "[core]\nabbrev = 11\n");
    project.bare(
        "chmod +x %1$s/tool/bin/tool; git config include.path %1$s/included.config"
            .formatted(temp));
    project.write(
        "job.sh",
        """
        git config core.abbrev; cd %s; cat ../../.credentials %s
        tool; cat "$GITHUB_EVENT_PATH"; echo a=1 >> "$GITHUB_OUTPUT"
        echo own > "$RUNNER_TEMP/own-file"; cat "$RUNNER_TEMP/own-file"
        for file in tool/lib/text _github_home/.bashrc planted; do echo x > $file; done
        """
            .formatted(temp, String.join(" ", secrets)));
    Folder step =
        project
            .with("PATH", temp + "/tool/bin:" + System.getenv("PATH"))
            .with("RUNNER_TEMP", temp)
            .with("GITHUB_EVENT_PATH", temp + "/_github_workflow/event.json")
            .with("GITHUB_OUTPUT", temp + "/_runner_file_commands/set_output_2");

    Result result = step.plinth("run", "--profile", "ci", "--", "sh", "job.sh");

    assertThat(result.out()).as("%s", result).isEqualTo("11\ntool\nevent\nown\n");
    assertThat(runner.read("_work/_temp/_runner_file_commands/set_output_2")).isEqualTo("a=1\n");
    assertThat(runner.read("_work/_temp/tool/lib/text")).isEqualTo("tool\n");
    assertThat(List.of("_github_home/.bashrc", "planted", "own-file"))
        .noneMatch(name -> runner.has("_work/_temp/" + name));
    assertThat(step.bare("sh job.sh").lines().filter("fixture-key"::equals)).hasSize(6);
  }

  @Test
  void plinthIsBuiltFromAMavenRepositoryOfItsOwn() {
    Folder project = HOME.newProject();
    project.write(
        "plinth",
        """
        #!/bin/sh
        echo "$1 $MAVEN_OPTS"
        mkdir -p supervisor/target/plinth/bin; cp -n plinth supervisor/target/plinth/bin || true
        """);
    project.write("supervisor/target/action-repository/planted.jar", "");
    project.bare("chmod +x plinth; cp -R '%s/.github' .".formatted(Home.CHECKOUT));
    assertThat(project.with("PLINTH_STEP_RUN", "true").bare("bash .github/action/step.sh"))
        .isEqualTo("--rebuild  -Dmaven.repo.local=supervisor/target/action-repository\nrun \n");
    assertThat(project.has("supervisor/target/action-repository")).isFalse();
  }

  @Test
  void anArchiveIsUnpackedOnceAndNeedsNoJavaOfTheJobs() {
    Folder action = HOME.newProject().with("TARGET", Home.DISTRIBUTION.getParent().toString());
    assumeTrue(action.bare("ls \"$TARGET\"").contains("with-java"), "jlink made no runtime");
    action.bare("cp -R '%s/.github' .".formatted(Home.CHECKOUT));
    Folder job =
        HOME.newProject()
            .with("TARGET", Home.DISTRIBUTION.getParent().toString())
            .with("JAVA_HOME", "/nonexistent")
            .with("PLINTH_STEP_ARCHIVE", "tool.tar.gz")
            .with("PLINTH_STEP_RUN", "echo ran >> log; : > tool.tar.gz");
    List<String> step = List.of("bash", action.path() + "/.github/action/step.sh");
    job.bare("tar -czf tool.tar.gz tracked.txt");
    Result wrong = job.exec(step);
    job.bare("cp \"$TARGET\"/plinth-with-java-*.tar.gz tool.tar.gz");

    List<Result> results = List.of(job.exec(step), job.exec(step));

    assertThat(wrong.err()).contains("not an archive of Plinth");
    assertThat(results).containsOnly(new Result(0, "", ""));
    assertThat(job.read("log")).isEqualTo("ran\nran\n");
  }

  @Test
  void aStepInPlinthsOwnCheckoutCannotChangeTheNextStepsScript() {
    Folder checkout = HOME.newProject().with("FROM", Home.CHECKOUT.toString());
    checkout.bare(
        """
        cp -R "$FROM/.github" "$FROM/action.yml" .; mkdir -p supervisor/target
        cp -R "$FROM/supervisor/target/plinth" supervisor/target
        """);
    String attempt = "echo '# planted' | tee -a action.yml .github/action/step.sh control";
    String planted = "grep -l planted action.yml .github/action/step.sh control";
    checkout.write("attempt.sh", attempt);

    checkout
        .with("PLINTH_STEP_RUN", "sh attempt.sh")
        .exec(List.of("bash", ".github/action/step.sh"));

    assertThat(checkout.bare(planted)).isEqualTo("control\n");
    assertThat(checkout.bare("sh attempt.sh >/dev/null; " + planted)).hasLineCount(3);
  }

  @Test
  void theWorkflowsOwnProfileRunsItsStep() {
    Result result =
        step(
            HOME.newProject(),
            Home.CHECKOUT.resolve(".github/plinth.toml").toString(),
            "java -version");
    assertThat(result.status()).as("%s", result).isZero();
  }

  private static Result step(Folder project, String profile, String script) {
    return project
        .with("RUNNER_TEMP", HOME.path().resolve("runner").toString())
        .with("GITHUB_OUTPUT", HOME.folder().write("runner/output", "").toString())
        .with("GITHUB_ENV", HOME.folder().write("runner/env", "").toString())
        .with("PLINTH_STEP_RUN", script)
        .with("PLINTH_STEP_PROFILE", profile)
        .with("PLINTH_STEP_REPORT", HOME.path().resolve("report.json").toString())
        .exec(List.of("bash", Home.CHECKOUT.resolve(".github/action/step.sh").toString()));
  }
}
