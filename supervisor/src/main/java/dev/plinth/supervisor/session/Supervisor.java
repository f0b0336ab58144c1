package dev.plinth.supervisor.session;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.approval.GrantFile;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.ledger.Ledger;
import dev.plinth.supervisor.pipeline.Pipeline;
import dev.plinth.supervisor.pipeline.bash.BashReader;
import dev.plinth.supervisor.pipeline.windows.WindowsReader;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sessions of one home. Safe for concurrent use. */
public final class Supervisor implements AutoCloseable {
  public static final String SESSION_VARIABLE = "PLINTH_SESSION";
  private static final int MAX_SESSIONS = 256;

  private final Services services;

  /** Open sessions, and those of single runs under way. */
  private final Map<String, Session> sessions = new LinkedHashMap<>();

  private boolean closed;

  public Supervisor(Nest nest, Distribution distribution) {
    services =
        new Services(
            nest,
            distribution,
            new Ledger(nest),
            new GrantFile(nest),
            new PromptQueue(),
            new Pipeline(
                nest, HostSystem.WINDOWS.isCurrent() ? new WindowsReader() : new BashReader()),
            new Features(nest, distribution));
  }

  /**
   * Starts a session that lasts until it is closed.
   *
   * @throws PlinthException if the profile is wrong, or this host cannot give what it requires
   */
  public Session open(SessionOptions options) {
    return open(options, Session::announce);
  }

  /** Likewise, for an agent that is about to start. Its {@link AgentRingCall} announces it. */
  public Session openForAgent(SessionOptions options, Path start) {
    return open(
        options,
        session -> {
          session.pin(start);
          Backends.select(session.profile(), services.distribution()).expectSession();
        });
  }

  private Session open(SessionOptions options, Consumer<Session> preparation) {
    Session session = register(options, true);
    try {
      preparation.accept(session);
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  /** The session that a flag names, or else {@code PLINTH_SESSION}; null if neither names one. */
  public @Nullable Session named(@Nullable String id, Map<String, String> environment) {
    String wanted = id != null ? id : environment.getOrDefault(SESSION_VARIABLE, "");
    if (id == null && wanted.isEmpty()) {
      return null;
    }
    for (Session session : sessions()) {
      if (session.id().equals(wanted)) {
        return session;
      }
    }
    throw new PlinthException(
        "there is no open session \"%s\"%s. See `plinth session list`, or start one with `plinth session start`."
            .formatted(wanted, id == null ? ", which " + SESSION_VARIABLE + " names" : ""));
  }

  /** The open sessions, oldest first. */
  public synchronized List<Session> sessions() {
    return sessions.values().stream().filter(Session::isLasting).toList();
  }

  /** A session as it would be with these options, to look at and to check calls against. */
  public Session preview(SessionOptions options) {
    return new Session(services, options, false, ended -> {});
  }

  /**
   * Runs a command in the named session, or in one of its own that has ended when this returns. A
   * failure is told to the caller and comes back as the outcome.
   */
  public CallResult run(
      @Nullable String sessionId, SessionOptions options, Caller caller, RunRequest request) {
    try {
      Session shared = named(sessionId, caller.environment());
      if (shared != null) {
        shared.requireSameLimits(options);
        return shared.run(caller, request);
      }
      try (Session own = register(options, false)) {
        return own.run(caller, request);
      }
    } catch (PlinthException e) {
      return failEarly(String.valueOf(e.getMessage()), caller, request.report());
    }
  }

  public PromptQueue promptQueue() {
    return services.promptQueue();
  }

  public GrantFile grants() {
    return services.grants();
  }

  /** Takes back "always" answers, from the next call of any session. */
  public void revoke(List<GrantFile.Entry> entries) {
    services.grants().revoke(entries);
    for (GrantFile.Entry entry : entries) {
      record("revoke", entry.json());
    }
  }

  /** Remembers a mode for new sessions, unless that cannot be recorded. */
  public void remember(SavedMode saved) {
    Mode mode = saved.mode();
    record(
        "standing",
        new Json()
            .put("mode", mode == null ? null : mode.label())
            .put("plan_first", saved.planFirst()));
    saved.save(services.nest());
  }

  /** Whether no session is open and no call is under way. */
  public synchronized boolean isIdle() {
    return sessions.isEmpty() && !services.promptQueue().isAttended();
  }

  @Override
  public void close() {
    List<Session> open;
    synchronized (this) {
      closed = true;
      open = List.copyOf(sessions.values());
    }
    open.forEach(session -> Features.runLogged(session::close));
    services.features().close();
  }

  private void record(String event, Json fields) {
    services.ledger().append(event, null, null, fields, Secrets::mask);
  }

  private Session register(SessionOptions options, boolean lasting) {
    Session session = new Session(services, options, lasting, this::forget);
    synchronized (this) {
      if (closed) {
        throw new PlinthException("the supervisor is stopping, so nothing ran. Try again.");
      }
      if (lasting && sessions().size() >= MAX_SESSIONS) {
        throw new PlinthException(
            MAX_SESSIONS + " sessions are open already. End some with `plinth session end`.");
      }
      sessions.put(session.id(), session);
    }
    return session;
  }

  private synchronized void forget(Session session) {
    sessions.remove(session.id());
  }

  private static CallResult failEarly(String message, Caller caller, @Nullable Path report) {
    CallResult result = CallResult.failed(message);
    if (report != null) {
      try {
        // An earlier run's report must not pass for this one's.
        Report.at(report, null).write(result, caller.umask());
      } catch (PlinthException e) {
        // The failure at hand is the one to tell.
      }
    }
    new Notices(caller.notices()).close(message);
    return result;
  }
}
