package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitPaths;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.CallChannel;
import dev.plinth.supervisor.features.Launcher;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * One call as the git gate sees it.
 *
 * @param configs what git has listed so far, shared by all calls
 */
public record GitCall(
    AdmittedCall admitted,
    Launcher launcher,
    CallPaths paths,
    RealGit git,
    Nest nest,
    Map<List<Object>, EffectiveConfig> configs) {

  /** The directory of git's own helper programs. */
  public Path execPath() {
    return git.execPath(
        () ->
            new GitQuery(this, OsText.path("/"), Map.of(), false).require(List.of("--exec-path")));
  }

  /** Whether each write is judged as it happens. */
  public boolean hasBroker() {
    return admitted.guarantees().given().contains(Guarantee.FLOOR);
  }

  public CallChannel channel() {
    return admitted.channel();
  }

  public Path home() {
    return nest.home();
  }

  /** Resolves a path from git's configuration. */
  public Path expand(Path base, String path) {
    // The exec path is libexec/git-core or lib/git-core.
    return GitPaths.expand(
            path, base, home(), () -> List.of(execPath().resolve("../..").normalize()))
        .get(0);
  }

  public DataLossCheck lossCheck() {
    return new DataLossCheck(nest, admitted.workspace());
  }
}
