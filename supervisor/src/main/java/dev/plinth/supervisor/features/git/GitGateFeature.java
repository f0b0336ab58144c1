package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.CallContext;
import dev.plinth.supervisor.features.CallFeature;
import dev.plinth.supervisor.features.CallSetup;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Puts the shim first on a command's PATH and opens the gate's door to it. */
public final class GitGateFeature implements CallFeature {
  private static final Map<String, GitGate> GATES_BY_CALL = new ConcurrentHashMap<>();

  private final GateServices shared;

  public GitGateFeature(Nest nest, Distribution distribution) {
    shared =
        new GateServices(
            nest,
            new ShimLinks(nest, distribution.program("shim")),
            new RealGit.Finder(),
            new PinnedDirectories(),
            new RunCounter(),
            new LockJournal(nest),
            new ConcurrentHashMap<>());
  }

  @Override
  public void attach(CallSetup call) {
    String path = call.environment().getOrDefault("PATH", "/usr/bin:/bin");
    RealGit git = shared.finder().find(path, new CallPaths(call));
    if (git != null) {
      Repository.readBy(git.program());
      call.environment().put("PATH", OsText.of(shared.links().forCommands()) + ":" + path);
      call.watch(shared.pins());
      GitGate gate = new GitGate(shared, call, git);
      call.setGate(new ShimRouter(gate, null));
      GATES_BY_CALL.put(call.callId(), gate);
      call.onTreeGone(() -> GATES_BY_CALL.remove(call.callId()));
    }
  }

  /** Whether the path lies in a repository that Plinth made and that the call may remove whole. */
  public static boolean liesInOwnClone(CallContext call, String path) {
    GitGate gate = GATES_BY_CALL.get(call.callId());
    return gate != null && gate.decoys.removableTreeOf(OsText.path(path)) != null;
  }
}
