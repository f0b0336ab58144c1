package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.PathTemplates;
import dev.plinth.profiles.secrets.EnvironmentFilter;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.approval.SessionGrants;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Stage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Widens a session's profile for the person, and notices when its files have changed. Only the
 * command line uses it: no client that submits calls is given a way here.
 */
public final class ProfileControl {
  /** Stands for any file that a command might make in a folder. */
  private static final String ANY_FILE = "any-file";

  private final SessionInfo session;
  private final SessionOptions options;
  private final SessionLog log;
  private final Path installation;
  private final Function<Call, Decision> decide;
  private final Consumer<Profile> onWidened;
  private final Profile atStart;
  private final List<Setting> added = new CopyOnWriteArrayList<>();
  private Object lastSeen;

  ProfileControl(
      SessionInfo session,
      SessionOptions options,
      SessionLog log,
      Path installation,
      Function<Call, Decision> decide,
      Consumer<Profile> onWidened) {
    this.session = session;
    this.options = options;
    this.log = log;
    this.installation = installation;
    this.decide = decide;
    this.onWidened = onWidened;
    atStart = session.profile();
    lastSeen = atStart;
  }

  /** A session that has its own /dev gets its devices when it starts. */
  public static boolean isDevice(Setting entry) {
    return entry.key() == Key.WRITE && entry.value().toString().matches("/dev/(?!shm/).*");
  }

  public RefusedRequests refused() {
    return session.refused;
  }

  /** What the person has allowed since the start. */
  public List<Setting> added() {
    return List.copyOf(added);
  }

  public Path fileToSave() {
    return ProfileLoader.fileToSave(session.where(), options.profile(), options.directory());
  }

  /** Whether the profile in force has the entry, or a folder above it. */
  public boolean has(Setting entry) {
    return session.profile().settings(entry.key()).stream()
        .anyMatch(
            each ->
                each.sameAs(entry)
                    || (each.key().type() == Key.Type.PATHS
                        && entry.value().toString().startsWith(each.value() + "/")));
  }

  /** Why the entry would not do what it says, as a sentence; null if it may be added. */
  public @Nullable String objection(Setting entry) {
    String value = entry.value().toString();
    Path path = entry.key().type() == Key.Type.PATHS ? locate(value) : null;
    ProfileLoader loader = ProfileLoader.system();
    // The policy may spell the same place with ~ or without.
    if (!loader.permits(session.where(), entry)
        && (path == null
            || !loader.permits(
                session.where(), ProfileText.setting(entry.key(), OsText.of(path), "")))) {
      return "the administrator's policy limits " + entry.key() + ". Ask them to change it.";
    }
    if (path != null) {
      return objection(entry, path);
    }
    if (entry.key() == Key.HOSTS && !value.contains("*")) {
      Decision decision = decide.apply(Call.fetch("https://" + value + "/", session.workspace()));
      return decision.stage() == Stage.DENY ? byRule(decision) : null;
    }
    if (entry.key() == Key.PASS_VARIABLES) {
      Profile wider = session.profile().plus(List.of(entry));
      if (new EnvironmentFilter(wider).neverGives(value)) {
        return "environment.remove names it. Take it out there, and start a new session.";
      }
      if (wider.setVariables().containsKey(value)) {
        return "environment.set gives it a value. Take it out there, and start a new session.";
      }
    }
    return null;
  }

  private @Nullable String objection(Setting entry, Path path) {
    if (entry.key() == Key.SOCKETS) {
      return path.startsWith(locate("~/.plinth"))
          ? "Plinth's own sockets cannot be granted."
          : null;
    }
    FileRules wider =
        FileRules.of(session.profile().plus(List.of(entry)), session.where(), installation);
    Denial denial;
    if (entry.key() == Key.READ) {
      denial = wider.judgeRead(OsText.of(path));
    } else {
      Path file = Files.isDirectory(path) ? path.resolve(ANY_FILE) : path;
      denial = wider.judgeWrite(OsText.of(file), Act.MODIFY);
      Decision decision = decide.apply(Call.write(OsText.of(file), session.workspace()));
      if (denial == null
          && decision.rule().startsWith("write(")
          && decision.stage() == Stage.DENY) {
        return byRule(decision);
      }
    }
    return denial == null
        ? null
        : "%s (rule %s). No grant opens it, so do that yourself."
            .formatted(denial.reason(), denial.rule());
  }

  private static String byRule(Decision decision) {
    return "the profile refuses it by %s. Change that, and start a new session."
        .formatted(decision.rule());
  }

  /**
   * Checks entries and records them. Nothing may be widened or saved unless this returns.
   *
   * @param file where they are about to be saved, if anywhere
   */
  public void record(List<Setting> entries, @Nullable Path file) {
    entries.forEach(this::requireAllowable);
    for (Setting entry : entries) {
      log.recordForPerson(
          "allow",
          new Json()
              .put("key", entry.key().toString())
              .put("value", entry.value().toString())
              .put("saved", file == null ? null : OsText.of(file)));
    }
  }

  /** Adds entries from the session's next call. */
  public synchronized void widen(List<Setting> entries) {
    entries.forEach(this::requireAllowable);
    session.widen(entries);
    added.addAll(entries);
    onWidened.accept(session.profile());
  }

  /** Answers a question that nobody was there for, for the session or always. */
  public void approve(Question question, SessionGrants grants, Answer answer) {
    for (Grant grant : question.grants()) {
      log.recordForPerson(
          "allow",
          new Json()
              .put("key", answer == Answer.ALWAYS ? "always" : "session")
              .put("value", grant.toString()));
    }
    grants.remember(question, answer);
  }

  private void requireAllowable(Setting entry) {
    String objection = objection(entry);
    if (objection != null) {
      throw new PlinthException("cannot allow " + entry.value() + ": " + objection);
    }
  }

  /** The entries that the profile's files have gained, and that this session could take up. */
  public List<Setting> gained() {
    Set<Key> live = EnumSet.of(Key.WRITE, Key.HOSTS, Key.LISTEN, Key.SOCKETS, Key.PASS_VARIABLES);
    return onDisk() instanceof Profile now
        ? live.stream()
            .flatMap(key -> now.settings(key).stream())
            .filter(entry -> !has(entry))
            .toList()
        : List.of();
  }

  /** A sentence on how the profile's files differ from what is in force; null if they do not. */
  public @Nullable String staleness() {
    return staleness(onDisk());
  }

  /** As {@link #staleness}, but only once for each change. */
  synchronized @Nullable String newStaleness() {
    Object now = onDisk();
    Object before = lastSeen;
    lastSeen = now;
    String text = now.equals(before) ? null : staleness(now);
    return text == null || text.equals(staleness(before)) ? null : text;
  }

  private @Nullable String staleness(Object loaded) {
    if (!(loaded instanceof Profile now)) {
      return "the profile has changed and no longer loads, so this session keeps its own: "
          + loaded;
    }
    List<String> keys =
        Stream.of(Key.values())
            .filter(key -> lacksSome(session.profile(), now, key) || lacksSome(now, atStart, key))
            .map(Key::toString)
            .toList();
    return keys.isEmpty()
        ? null
        : ("the profile has changed since this session started (%s), and the session keeps its own."
                + " `%s` offers new paths, hosts, ports and variables; the rest needs a new session.")
            .formatted(String.join(", ", keys), AllowCommandLine.of(session.id(), List.of()));
  }

  private static boolean lacksSome(Profile profile, Profile other, Key key) {
    List<Setting> own = profile.settings(key);
    return other.settings(key).stream().anyMatch(entry -> own.stream().noneMatch(entry::sameAs));
  }

  /** The profile that a new session would get, or the message that it would fail with. */
  private Object onDisk() {
    if (!session.lasting() || !options.additions().isEmpty()) {
      return atStart;
    }
    try {
      return ProfileLoader.system().load(session.where(), options.profile(), options.directory());
    } catch (PlinthException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private Path locate(String entry) {
    Path path = new PathTemplates(new FilesystemSnapshot(session.where())).find(entry);
    if (path == null) {
      throw new PlinthException(entry + " names no path here. Give it in full.");
    }
    return LinkResolver.resolve(path);
  }
}
