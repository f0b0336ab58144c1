package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.cli.Invocation;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Supervisor;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the session that a command is about. */
final class SessionChoice {
  private SessionChoice() {}

  /** The one that is named, else the only open one whose workspace holds the cwd, else null. */
  static @Nullable Session find(Supervisor supervisor, @Nullable String id, Invocation invocation) {
    Session named = supervisor.named(id, invocation.environment());
    if (named != null) {
      return named;
    }
    List<Session> here = around(supervisor, invocation);
    return here.size() == 1 ? here.get(0) : null;
  }

  static Session require(Supervisor supervisor, @Nullable String id, Invocation invocation) {
    Session session = find(supervisor, id, invocation);
    if (session == null) {
      throw new PlinthException(
          (around(supervisor, invocation).isEmpty() ? "no session is" : "several sessions are")
              + " open here. Name one from `plinth session list` with --session or PLINTH_SESSION.");
    }
    return session;
  }

  static List<Session> around(Supervisor supervisor, Invocation invocation) {
    Path directory = LinkResolver.resolve(invocation.directory());
    return supervisor.sessions().stream()
        .filter(open -> directory.startsWith(open.workspace()))
        .toList();
  }

  /** What a new session would get, with no flags. */
  static SessionOptions defaults(Invocation invocation) {
    return new SessionOptions(invocation.directory(), invocation.environment(), null, null, null);
  }
}
