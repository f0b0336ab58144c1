package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.Launcher;
import dev.plinth.supervisor.features.git.context.CallPaths;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import dev.plinth.supervisor.features.git.context.GitCall;
import dev.plinth.supervisor.features.git.context.RealGit;
import dev.plinth.supervisor.features.git.guards.LockJournal;
import dev.plinth.supervisor.features.git.guards.PinnedDirectories;
import dev.plinth.supervisor.features.git.run.GateServices;
import dev.plinth.supervisor.features.git.run.GitGate;
import dev.plinth.supervisor.features.git.run.GitLfs;
import dev.plinth.supervisor.features.git.run.RunCounter;
import dev.plinth.supervisor.features.git.shim.ShimLinks;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.workspace.history.GitRecorder;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts the shim first on a command's PATH and connects it to the gate. */
public final class GitGateFeature {
  /** Mercurial tries to write these whenever it reads, and does not mind failing. */
  private static final Pattern MERCURIAL_CACHE =
      Pattern.compile(".*/\\.hg/(w?cache(/.*)?|tmp\\w{8}|hg-check\\w+-\\w+)");

  private final Nest nest;
  private final GateServices shared;
  private final RealGit.Finder finder = new RealGit.Finder();
  private final Map<List<Object>, EffectiveConfig> configs = new ConcurrentHashMap<>();

  /**
   * The gate's part in one call.
   *
   * @param endpoint null if there is no git
   * @param liesInOwnClone whether a path is in a repository that Plinth made and may remove whole
   */
  public record Attached(
      Additions additions,
      LaunchCallbacks.@Nullable GateEndpoint endpoint,
      Predicate<String> liesInOwnClone) {}

  /** Keeps nothing else of a call alive. */
  private record Controls(FileRules files) implements Predicate<Path> {
    @Override
    public boolean test(Path file) {
      String path = OsText.of(file);
      return files.judgeWrite(path, Act.MODIFY) == null || file.startsWith(files.workspace());
    }
  }

  public GitGateFeature(Nest nest, Distribution distribution) {
    this.nest = nest;
    shared =
        new GateServices(
            new ShimLinks(nest, distribution.program("shim")),
            new PinnedDirectories(),
            new RunCounter(),
            new LockJournal(nest),
            ShimRouter::new);
  }

  public Attached attach(AdmittedCall call, Launcher launcher, GitRecorder keeping) {
    Additions additions = new Additions();
    additions.harmless.add(denial -> MERCURIAL_CACHE.matcher(denial.resource()).matches());
    String path = launcher.environment().getOrDefault("PATH", "/usr/bin:/bin");
    CallPaths paths = new CallPaths(call.files(), launcher);
    RealGit git = finder.find(path, paths);
    if (git == null) {
      return new Attached(additions, null, file -> false);
    }
    Repository.readBy(
        call.sessionId(), call.workspace(), git.program(), new Controls(call.files()));
    String lfs =
        GitLfs.find(path, paths) == null
            ? ""
            : OsText.of(shared.links().named(List.of(GitLfs.NAME))) + ":";
    additions.variables.put("PATH", OsText.of(shared.links().forCommands()) + ":" + lfs + path);
    additions.watchers.add(shared.pins());
    GitGate gate =
        new GitGate(
            shared, new GitCall(call, launcher, paths, git, nest, configs), keeping, additions);
    return new Attached(
        additions,
        new ShimRouter(gate, null),
        file -> gate.decoys.removableTreeOf(OsText.path(file)) != null);
  }
}
