package dev.plinth.profiles.secrets;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.paths.Glob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which of the client's variables a command gets. */
public final class EnvironmentFilter {
  /** Ways to a secret or to the person's desktop that their names do not give away. */
  private static final Set<String> ACCESS_VARIABLES =
      Set.of(
          "SSH_AUTH_SOCK",
          "SSH_AGENT_PID",
          "GPG_AGENT_INFO",
          "GIT_ASKPASS",
          "SSH_ASKPASS",
          "SUDO_ASKPASS",
          "VSCODE_GIT_IPC_HANDLE",
          "AWS_CONTAINER_CREDENTIALS_FULL_URI");

  /** A password in one of these is the person's own, also if the server is on loopback. */
  private static final Pattern INFRASTRUCTURE = Pattern.compile("(?i)PROXY|INDEX|REGISTRY|MIRROR");

  /** These say where a database is, and may or may not hold its password. */
  private static final Pattern CONNECTION = Pattern.compile("(?i)(?:^|_)DSN$|CONNECTION_?STRING");

  private static final int REMEMBERED = 1024;
  private static final int REMEMBERED_LENGTH = 4096;

  /** Variables found harmless as they are. An agent sends the same ones with every command. */
  private static final Map<String, String> CLEARED = new ConcurrentHashMap<>();

  private final Profile profile;

  /** The variables of credentials, which hold a placeholder wherever there is a proxy. */
  private final Set<String> replaced = new HashSet<>();

  public EnvironmentFilter(Profile profile) {
    this.profile = profile;
    for (CredentialEntry entry : CredentialEntry.in(profile)) {
      replaced.add(entry.variable());
    }
  }

  /**
   * A changeable copy with no secrets. A URL or a list of options loses only the secret in it, so
   * that no program falls back on another server.
   *
   * @param approved null unless a person approved the call; then the variables that the prompt
   *     named, which it gets along with those of {@code environment.lend}
   */
  public Map<String, String> apply(
      Map<String, String> client, @Nullable Collection<String> approved) {
    List<String> removed = profile.texts(Key.REMOVE_VARIABLES);
    List<String> given = new ArrayList<>(profile.texts(Key.PASS_VARIABLES));
    if (approved != null) {
      given.addAll(approved);
      given.addAll(profile.texts(Key.LEND_VARIABLES));
    }
    // Naming the agent's socket is pointless unless programs are told where it is.
    if (!profile.texts(Key.SOCKETS).isEmpty()) {
      given.add("SSH_AUTH_SOCK");
    }
    Map<String, String> kept = new LinkedHashMap<>();
    client.forEach(
        (name, value) -> {
          String passed = matches(given, name) ? value : harmless(name, value);
          if (!value.equals(passed) && isThrowaway(name, value, client)) {
            passed = value;
          }
          if (passed != null && !matches(removed, name) && !replaced.contains(name)) {
            kept.put(name, passed);
          }
        });
    return kept;
  }

  /** What {@link #apply} takes away or cuts short. */
  public RemovedVariables removed(
      Map<String, String> client, @Nullable Collection<String> approved) {
    Map<String, String> kept = apply(client, approved);
    List<String> names =
        client.entrySet().stream()
            .filter(variable -> !variable.getValue().equals(kept.get(variable.getKey())))
            .map(Map.Entry::getKey)
            .filter(name -> !replaced.contains(name))
            .sorted()
            .toList();
    List<String> byProfile = profile.texts(Key.REMOVE_VARIABLES);
    return new RemovedVariables(
        names,
        names.stream()
            .filter(name -> !ACCESS_VARIABLES.contains(name) && !matches(byProfile, name))
            .toList());
  }

  /** Whether every command gets this variable, whatever it holds. */
  boolean passesWhole(String name, String value) {
    return (matches(profile.texts(Key.PASS_VARIABLES), name) || isThrowaway(name, value, Map.of()))
        && !replaced.contains(name)
        && !matches(profile.texts(Key.REMOVE_VARIABLES), name);
  }

  /** Whether the value is a secret as a whole, by its name or by the profile's word. */
  boolean isSecret(String name, String value) {
    return matches(profile.texts(Key.REMOVE_VARIABLES), name)
        || replaced.contains(name)
        || (!ACCESS_VARIABLES.contains(name) && withoutSecrets(name, value) == null);
  }

  /** Whether no ordinary or approved call gets a variable by the profile's word. */
  public boolean neverGives(String name) {
    return matches(profile.texts(Key.REMOVE_VARIABLES), name)
        || (SecretNames.isSecret(name)
            && !replaced.contains(name)
            && !matches(profile.texts(Key.PASS_VARIABLES), name)
            && !matches(profile.texts(Key.LEND_VARIABLES), name));
  }

  private boolean isThrowaway(String name, String value, Map<String, String> client) {
    GrantedServices services = new GrantedServices(profile);
    return (services.isUrlOfOne(value) || services.isPasswordOfOne(name, client))
        && !INFRASTRUCTURE.matcher(name).find()
        && !Secrets.holdsToken(value);
  }

  private static @Nullable String harmless(String name, String value) {
    if (value.equals(CLEARED.get(name))) {
      return value;
    }
    String passed = withoutSecrets(name, value);
    if (value.equals(passed)
        && value.length() <= REMEMBERED_LENGTH
        && CLEARED.size() < REMEMBERED) {
      CLEARED.put(name, value);
    }
    return passed;
  }

  private static @Nullable String withoutSecrets(String name, String value) {
    // Git refuses to start if one of its numbered pairs is incomplete.
    if (name.startsWith("GIT_CONFIG_KEY_") || name.startsWith("GIT_CONFIG_VALUE_")) {
      return Secrets.mask(value);
    }
    if (ACCESS_VARIABLES.contains(name)) {
      return null;
    }
    // These hold code, colours and paths, where a name before = is no setting.
    boolean opaque =
        name.startsWith("BASH_FUNC_")
            || name.equals("LS_COLORS")
            || (value.startsWith("/") && !value.contains(" "));
    String stripped = Secrets.withoutUrlUsers(value);
    if (Secrets.holdsToken(stripped)) {
      return null;
    }
    String clean = opaque ? stripped : Secrets.withoutSecretsInValue(stripped);
    if (!SecretNames.isSecret(name, value)) {
      return clean;
    }
    boolean address =
        CONNECTION.matcher(name).find()
            && (clean.contains("/") || clean.contains("="))
            && !clean.contains("@")
            && !clean.startsWith("http");
    return address ? clean : null;
  }

  private static boolean matches(List<String> patterns, String name) {
    for (String pattern : patterns) {
      if (Glob.matchesName(pattern.toUpperCase(Locale.ROOT), name.toUpperCase(Locale.ROOT))) {
        return true;
      }
    }
    return false;
  }
}
