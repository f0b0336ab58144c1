package dev.plinth.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The composite action's script, with the variables that a runner would set. */
@DisabledOnOs(OS.WINDOWS)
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
