package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.pipeline.Decision;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a session refused that the person could allow, and the command with which they would. */
public final class RefusedRequests {
  private static final String INVITATION = " The person can run: ";
  private static final int MAX_KEPT = 200;
  private static final int MAX_NAMED = 5;

  private final SessionInfo session;
  private final Set<Denial> denials = new LinkedHashSet<>();
  private final Map<List<Grant>, Question> questions = new LinkedHashMap<>();

  /** Kept apart, since a remedy may quote a name that a command chose. */
  private final Map<Denial, String> commands = new LinkedHashMap<>();

  private @Nullable ProfileSuggestions suggestions;

  RefusedRequests(SessionInfo session) {
    this.session = session;
  }

  /** The denials that an entry in the profile would clear, oldest first. */
  public synchronized List<Denial> denials() {
    return List.copyOf(denials);
  }

  /** The calls that the mode would have asked about, had anybody answered. */
  public synchronized List<Question> questions() {
    return List.copyOf(questions.values());
  }

  /** The command in a denial's remedy, or null if it names none. */
  synchronized @Nullable String commandIn(Denial denial) {
    return commands.get(denial);
  }

  /** Keeps a denial, and adds to its remedy the command that would clear it. */
  Denial note(Denial denial) {
    return note(denial, List.of(denial));
  }

  /** The same for a call that is refused for several causes, all of which must be cleared. */
  synchronized Denial note(Denial denial, List<Denial> causes) {
    if (causes.isEmpty() || commands.containsKey(denial)) {
      return denial;
    }
    if (suggestions == null) {
      suggestions =
          new ProfileSuggestions(LinkResolver.resolve(session.where().home()), any -> true);
    }
    Set<Setting> entries = new LinkedHashSet<>();
    for (Denial cause : causes) {
      Setting entry = suggestions.additionFor(cause);
      if (entry == null) {
        return denial;
      }
      entries.add(entry);
    }
    denials.addAll(causes);
    dropOldest(denials);
    return invite(denial, entries.size() > MAX_NAMED ? List.of() : List.copyOf(entries));
  }

  /** The same for a question of the mode's that nobody answered. */
  synchronized Denial noteUnanswered(Denial denial, Decision decision, Question question) {
    List<Denial> hosts =
        decision.needs().stream()
            .filter(need -> need.tool() == Tool.FETCH)
            .map(
                need ->
                    new Denial(
                        Denial.Kind.NETWORK, need.subject(), denial.rule(), denial.reason(), ""))
            .toList();
    if (hosts.size() == decision.needs().size()) {
      return note(denial, hosts);
    }
    if (!session.lasting()) {
      return denial;
    }
    // The answer covers the command, and its hosts with it.
    questions.put(question.grants(), question);
    dropOldest(questions.keySet());
    return invite(denial, List.of());
  }

  /** The sentence that names the command for these entries. It starts with a space. */
  String invitation(List<Setting> entries) {
    boolean live = session.lasting() && entries.stream().noneMatch(ProfileControl::isDevice);
    return INVITATION + AllowCommandLine.of(live ? session.id() : null, entries);
  }

  private Denial invite(Denial denial, List<Setting> entries) {
    boolean device = !entries.isEmpty() && entries.stream().allMatch(ProfileControl::isDevice);
    String advice =
        device
            ? "Commands get a device of the host only if filesystem.write names it."
            : denial.remedy();
    String remedy = advice + invitation(entries);
    Denial inviting =
        new Denial(denial.kind(), denial.resource(), denial.rule(), denial.reason(), remedy);
    commands.put(inviting, invitation(entries).substring(INVITATION.length()));
    dropOldest(commands.keySet());
    return inviting;
  }

  private static void dropOldest(Set<?> kept) {
    while (kept.size() > MAX_KEPT) {
      kept.remove(kept.iterator().next());
    }
  }
}
