package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.network.proxy.SeenRequest;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.PendingApproval;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The requests that the prompt for a command stood for, which need no prompt of their own. */
final class ApprovedChanges {
  private static final Pattern WEB_CLIENT = Pattern.compile("(?s)(\\S*/)?(curl|wget|https?|xh) .*");
  private static final Pattern PUSH = Pattern.compile(".*(/git-receive-pack|/info/lfs/.*)");

  /** A variable can name a pager or a library, and a file of options can hold further requests. */
  private static final Pattern UNSEEN =
      Pattern.compile("(?<![\\w$-])(?!GH_REPO=)[A-Z_][A-Z0-9_]*\\+?=|\\s(-[a-zA-Z]*K|--config\\b)");

  private final List<PendingApproval> senders;
  private final List<String> hosts;
  private final BooleanSupplier proxyIsShared;

  /**
   * Reads the approval before the command starts.
   *
   * @param proxyIsShared whether another call's processes could use this call's proxy just now
   */
  ApprovedChanges(AdmittedCall call, Predicate<Path> writable, BooleanSupplier proxyIsShared) {
    this.proxyIsShared = proxyIsShared;
    hosts = call.approvedHosts();
    List<PendingApproval> named =
        call.approved()
            ? call.decision().needs().stream().filter(need -> sends(need) || pushes(need)).toList()
            : List.of();
    boolean trusted =
        !named.isEmpty()
            && !call.decision().has(Decision.Term.OTHER_CODE)
            && !UNSEEN.matcher(call.subject()).find()
            && named.stream().noneMatch(need -> isPlanted(need, call, writable));
    senders = trusted ? named : List.of();
  }

  boolean cover(SeenRequest request) {
    return senders.stream().anyMatch(need -> standsFor(need, request))
        && !proxyIsShared.getAsBoolean();
  }

  private boolean standsFor(PendingApproval need, SeenRequest request) {
    if (pushes(need)) {
      return PUSH.matcher(request.pathWithoutQuery()).matches();
    }
    // A web client goes where its arguments say. To other programs, a URL can be mere text.
    return !WEB_CLIENT.matcher(need.subject()).matches()
        || Pattern.compile("(?i)://" + Pattern.quote(request.target().urlHost()) + "(?![\\w.@-])")
            .matcher(need.subject())
            .find()
        || hosts.stream().anyMatch(host -> HostPattern.parse(host).matches(request.target()));
  }

  private static boolean sends(PendingApproval need) {
    return need.effect() == Effect.MESSAGE || need.effect() == Effect.DEPLOY;
  }

  private static boolean pushes(PendingApproval need) {
    return need.subject().startsWith("git push");
  }

  /** Whether a command could have put a program of that name where the shell finds it. */
  private static boolean isPlanted(
      PendingApproval need, AdmittedCall call, Predicate<Path> writable) {
    String program = need.subject().split(" ", 2)[0];
    String folders = program.contains("/") ? "" : call.callerEnvironment().getOrDefault("PATH", "");
    return Stream.of(folders.split(":", -1))
        .map(folder -> call.directory().resolve(OsText.path(folder)).resolve(OsText.path(program)))
        .anyMatch(file -> Files.exists(file) && writable.test(file));
  }
}
