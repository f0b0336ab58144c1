package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Setting;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.StateFile;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Supervisor;
import dev.plinth.supervisor.session.Workspaces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;

/** One session for each of the agents' own, which ends when it has been idle. */
final class AgentSessions {
  private static final int MAX_OPEN = 64;
  private static final int MAX_REMEMBERED = 1024;

  private record Tie(Session session, Future<?> expiry) {}

  private final Supervisor supervisor;
  private final StateFile workspaces;
  private final Duration idleLimit;
  private final Path home;

  /** The least recently used comes first. */
  private final Map<String, Tie> ties = new LinkedHashMap<>();

  AgentSessions(Supervisor supervisor, Nest nest, Duration idleLimit) {
    this.supervisor = supervisor;
    this.idleLimit = idleLimit;
    home = nest.home();
    workspaces = new StateFile(nest, "agent-workspaces.json");
  }

  /** The session that the person started the agent in, or else the one tied to the agent's. */
  synchronized Session sessionFor(
      HookPayload payload, Path start, Map<String, String> environment) {
    // Processes are listed only while there is a session that the person could have named.
    if (payload.agent() == Agent.CODEX && supervisor.sessions().size() > openTies()) {
      CodexDaemon.requireSameSession(start, environment);
    }
    Session named = supervisor.named(null, environment);
    if (named != null) {
      named.fileTools().shareHostTemp();
      return named;
    }
    String key =
        UUID.nameUUIDFromBytes(OsText.encode(payload.agent().label() + " " + payload.session()))
            .toString();
    Tie tie = ties.get(key);
    Session session =
        tie != null && supervisor.sessions().contains(tie.session())
            ? tie.session()
            : open(payload.agent(), key, start, environment);
    renew(key, session);
    return session;
  }

  /** Starts the idle time anew, as when a long command has ended. */
  synchronized void touch(Session session) {
    ties.keySet().stream()
        .filter(key -> isTied(key, session))
        .findFirst()
        .ifPresent(key -> renew(key, session));
  }

  private long openTies() {
    List<Session> open = supervisor.sessions();
    return ties.values().stream().filter(tie -> open.contains(tie.session())).count();
  }

  private Session open(Agent agent, String key, Path directory, Map<String, String> environment) {
    if (ties.size() >= MAX_OPEN) {
      ties.entrySet().stream()
          .filter(entry -> !isBusy(entry.getValue().session()))
          .findFirst()
          .ifPresent(entry -> expire(entry.getKey(), entry.getValue().session()));
    }
    Path workspace = workspace(key, directory);
    List<Setting> more = agent == Agent.OPENCODE ? opencodeTemp() : List.of();
    Session session =
        supervisor.open(
            new SessionOptions(workspace, environment, workspace, null, null, false, more));
    session.fileTools().shareHostTemp();
    return session;
  }

  /** opencode makes this folder at its start, and tells its model to use it. */
  private List<Setting> opencodeTemp() {
    String folder = "/tmp/opencode";
    try {
      Path path = Path.of(folder);
      return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
              && Files.getOwner(path).equals(Files.getOwner(home))
          ? List.of(
              new Setting(
                  Key.WRITE, folder, '"' + folder + '"', Setting.Layer.USER, "opencode's hook"))
          : List.of();
    } catch (IOException e) {
      return List.of();
    }
  }

  /** Kept on disk: after an expiry or a restart, the agent's cwd is wherever a command left it. */
  private Path workspace(String key, Path directory) {
    for (Json known : workspaces.read().list("sessions", Json.class)) {
      if (known.text("id").equals(key)) {
        return OsText.path(known.text("workspace"));
      }
    }
    Path workspace = Workspaces.choose(directory, null);
    workspaces.update(
        old -> {
          List<Json> all = new ArrayList<>(old.list("sessions", Json.class));
          all.add(new Json().put("id", key).put("workspace", OsText.of(workspace)));
          return new Json()
              .put("sessions", all.subList(Math.max(0, all.size() - MAX_REMEMBERED), all.size()));
        });
    return workspace;
  }

  private void renew(String key, Session session) {
    untie(key);
    ties.put(key, new Tie(session, Background.after(idleLimit, () -> expire(key, session))));
  }

  private synchronized void expire(String key, Session session) {
    if (!isTied(key, session)) {
      return;
    }
    if (isBusy(session)) {
      renew(key, session);
    } else {
      untie(key);
      Background.run(session::close);
    }
  }

  private boolean isTied(String key, Session session) {
    Tie tie = ties.get(key);
    return tie != null && tie.session().equals(session);
  }

  private void untie(String key) {
    Tie old = ties.remove(key);
    if (old != null) {
      old.expiry().cancel(false);
    }
  }

  private static boolean isBusy(Session session) {
    return session.jobs().stream().anyMatch(job -> !job.background());
  }
}
