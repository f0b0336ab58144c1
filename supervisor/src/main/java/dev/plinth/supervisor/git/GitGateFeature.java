package dev.plinth.supervisor.git;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.call.CallContext;
import dev.plinth.supervisor.call.CallFeature;
import dev.plinth.supervisor.call.CallSetup;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.repository.Repository;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Puts the shim first on a command's PATH and opens the gate's door to it. */
public final class GitGateFeature implements CallFeature {
  private static final Map<String, Gate> GATES_BY_CALL = new ConcurrentHashMap<>();

  private final Shared shared;

  public GitGateFeature(Nest nest, Distribution distribution) {
    shared =
        new Shared(
            nest,
            new Links(nest, distribution.program("shim")),
            new RealGit.Finder(),
            new Pins(),
            new Traffic(),
            new LockJournal(nest),
            new ConcurrentHashMap<>());
  }

  @Override
  public void attach(CallSetup call) {
    String path = call.environment().getOrDefault("PATH", "/usr/bin:/bin");
    RealGit git = shared.finder().find(path, new Places(call));
    if (git != null) {
      Repository.readBy(git.program());
      call.environment().put("PATH", OsText.of(shared.links().forCommands()) + ":" + path);
      call.watch(shared.pins());
      Gate gate = new Gate(shared, call, git);
      call.setGate(new Door(gate, null));
      GATES_BY_CALL.put(call.callId(), gate);
      call.onTreeGone(() -> GATES_BY_CALL.remove(call.callId()));
    }
  }

  /** Whether the path lies in a repository that Plinth made and that the call may remove whole. */
  public static boolean liesInOwnClone(CallContext call, String path) {
    Gate gate = GATES_BY_CALL.get(call.callId());
    return gate != null && gate.decoys.removableTreeOf(OsText.path(path)) != null;
  }
}
