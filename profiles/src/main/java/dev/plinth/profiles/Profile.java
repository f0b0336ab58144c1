package dev.plinth.profiles;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The effective settings of all layers. Immutable, and the loader returns the same instance while
 * no file changes, so what is derived from it can be cached by identity.
 */
public final class Profile {
  /** The built-in {@code default} with no other layer. */
  public static final Profile DEFAULT = new Profile("default", List.of(), List.of(), List.of());

  private static final Duration DEFAULT_EXPIRY = Duration.ofMinutes(5);

  private final String name;
  private final Map<Key, List<Setting>> settings = new EnumMap<>(Key.class);
  private final List<Path> files;
  private final List<String> notices;

  /** Takes the settings in force, where a later single value replaces an earlier one. */
  public Profile(String name, List<Setting> settings, List<Path> files, List<String> notices) {
    this.name = name;
    this.files = List.copyOf(files);
    this.notices = List.copyOf(notices);
    for (Setting setting : settings) {
      this.settings.computeIfAbsent(setting.key(), key -> new ArrayList<>()).add(setting);
    }
  }

  /** A built-in or saved profile's name, or the path of the file given with --profile. */
  public String name() {
    return name;
  }

  /** Every file that was read for it. They are on the floor. */
  public List<Path> files() {
    return files;
  }

  /** Sentences to show the person, such as that an untrusted project's grants were left out. */
  public List<String> notices() {
    return notices;
  }

  /** The entries of a list, or the one value in force, with their sources. Empty if unset. */
  public List<Setting> settings(Key key) {
    List<Setting> all = settings.getOrDefault(key, List.of());
    return List.copyOf(
        key.type().isList() || all.isEmpty() ? all : all.subList(all.size() - 1, all.size()));
  }

  /** The entries of a list of rules, commands, paths, variables or hosts, as written. */
  public List<String> texts(Key key) {
    return values(key, String.class);
  }

  /** The configured mode, within the administrator's cap. */
  public Mode mode() {
    return cap(value(Key.MODE, Mode.class, Mode.ASK));
  }

  /** The mode within the administrator's cap. Pass every mode from a flag or a session through. */
  public Mode cap(Mode wanted) {
    for (Setting setting : settings.getOrDefault(Key.MODE, List.of())) {
      if (setting.layer() == Setting.Layer.POLICY) {
        return wanted.cappedAt((Mode) setting.value());
      }
    }
    return wanted;
  }

  public Set<Guarantee> require() {
    return Set.copyOf(values(Key.REQUIRE, Guarantee.class));
  }

  public boolean unattended() {
    return isOn(Key.UNATTENDED);
  }

  public boolean planFirst() {
    return isOn(Key.PLAN_FIRST);
  }

  public Set<Tool> disabledTools() {
    return Set.copyOf(values(Key.DISABLED_TOOLS, Tool.class));
  }

  /** Whether safe reads run without a prompt in {@code ask} and {@code auto-edit} too. */
  public boolean safeReadsUnasked() {
    return isOn(Key.SAFE_READS_UNASKED);
  }

  public Duration promptExpiry() {
    return value(Key.PROMPT_EXPIRY, Duration.class, DEFAULT_EXPIRY);
  }

  /** Exact commands that the person said yes to beforehand. Never from a project. */
  public List<String> preapproved() {
    return texts(Key.PREAPPROVED);
  }

  public boolean privateCaches() {
    return isOn(Key.PRIVATE_CACHES);
  }

  /** Names, {@code *.} wildcards and addresses, each with an optional port. */
  public List<String> hosts() {
    return texts(Key.HOSTS);
  }

  public List<Integer> listen() {
    return values(Key.LISTEN, PortRange.class).stream()
        .flatMapToInt(PortRange::ports)
        .distinct()
        .boxed()
        .toList();
  }

  /** What {@code environment.set} gives every command. */
  public Map<String, String> setVariables() {
    Map<String, String> variables = new LinkedHashMap<>();
    for (String assignment : texts(Key.SET_VARIABLES)) {
      int equals = assignment.indexOf('=');
      variables.put(assignment.substring(0, equals), assignment.substring(equals + 1));
    }
    return variables;
  }

  /** The program and arguments of {@code approval.notify}; empty if there are none. */
  public List<String> notifier() {
    List<?> words = value(Key.NOTIFY, List.class, List.of());
    return words.stream().map(String.class::cast).toList();
  }

  /** The same with further settings, which the caller has checked against the policy. */
  public Profile plus(List<Setting> more) {
    List<Setting> all = new ArrayList<>();
    settings.values().forEach(all::addAll);
    all.addAll(more);
    return new Profile(name, all, files, notices);
  }

  public Optional<Duration> timeout() {
    return values(Key.TIMEOUT, Duration.class).stream().findFirst();
  }

  /** The timeout of a call: the one that it asks for, but never past the administrator's. */
  public Optional<Duration> timeout(@Nullable Duration wanted) {
    if (wanted == null) {
      return timeout();
    }
    for (Setting setting : settings.getOrDefault(Key.TIMEOUT, List.of())) {
      if (setting.layer() == Setting.Layer.POLICY) {
        return Optional.of(Collections.min(List.of(wanted, (Duration) setting.value())));
      }
    }
    return Optional.of(wanted);
  }

  /** Zero means no limit. */
  public long memoryBytes() {
    return value(Key.MEMORY, Long.class, 0L);
  }

  /** Zero means no limit. */
  public long processes() {
    return value(Key.PROCESSES, Long.class, 0L);
  }

  /** Zero means no limit. */
  public long fileSizeBytes() {
    return value(Key.FILE_SIZE, Long.class, 0L);
  }

  /** One of {@code auto}, {@code full}, {@code landlock} and {@code mounts}. */
  public String linuxTier() {
    return value(Key.TIER, String.class, "auto");
  }

  /** The newest Landlock ABI to use; {@link Integer#MAX_VALUE} if there is no cap. */
  public int landlockAbi() {
    return Math.toIntExact(value(Key.LANDLOCK_ABI, Long.class, (long) Integer.MAX_VALUE));
  }

  /** Whether commands inside WSL may start Windows programs. */
  public boolean wslInterop() {
    return isOn(Key.WSL_INTEROP);
  }

  private boolean isOn(Key key) {
    return value(key, Boolean.class, false);
  }

  private <T> T value(Key key, Class<T> type, T unset) {
    List<Setting> all = settings.get(key);
    return all == null ? unset : type.cast(all.get(all.size() - 1).value());
  }

  private <T> List<T> values(Key key, Class<T> type) {
    List<T> values = new ArrayList<>();
    for (Setting setting : settings(key)) {
      values.add(type.cast(setting.value()));
    }
    return Collections.unmodifiableList(values);
  }
}
