package dev.plinth.profiles.secrets;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.NameGlob;
import dev.plinth.profiles.Profile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which of the client's variables a command gets. */
public final class EnvironmentFilter {
  /** Ways to a secret or to the person's desktop that their names do not give away. */
  private static final Set<String> DOORS =
      Set.of(
          "SSH_AUTH_SOCK",
          "SSH_AGENT_PID",
          "GPG_AGENT_INFO",
          "GIT_ASKPASS",
          "SSH_ASKPASS",
          "SUDO_ASKPASS",
          "VSCODE_GIT_IPC_HANDLE",
          "AWS_CONTAINER_CREDENTIALS_FULL_URI");

  private static final int REMEMBERED = 1024;
  private static final int REMEMBERED_LENGTH = 4096;

  /** Variables found harmless as they are. An agent sends the same ones with every command. */
  private static final Map<String, String> CLEARED = new ConcurrentHashMap<>();

  private final Profile profile;

  public EnvironmentFilter(Profile profile) {
    this.profile = profile;
  }

  /**
   * A changeable copy with no secrets. A URL keeps all but its credentials if it names a mirror or
   * a proxy, so that the setting survives.
   *
   * @param lent null unless a person approved the call; then the variables that the prompt named,
   *     which it gets along with those of {@code environment.lend}
   */
  public Map<String, String> apply(Map<String, String> client, @Nullable Collection<String> lent) {
    List<String> removed = profile.texts(Key.REMOVE_VARIABLES);
    List<String> given = new ArrayList<>(profile.texts(Key.PASS_VARIABLES));
    if (lent != null) {
      given.addAll(lent);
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
          if (passed != null && !matches(removed, name)) {
            kept.put(name, passed);
          }
        });
    return kept;
  }

  /** Whether no ordinary or approved call gets a variable by the profile's word. */
  public boolean neverGives(String name) {
    return matches(profile.texts(Key.REMOVE_VARIABLES), name)
        || (SecretNames.isSecret(name)
            && !matches(profile.texts(Key.PASS_VARIABLES), name)
            && !matches(profile.texts(Key.LEND_VARIABLES), name));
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
    if (DOORS.contains(name) || SecretNames.isSecret(name) || Secrets.holdsToken(value)) {
      return null;
    }
    String stripped = Secrets.withoutUrlCredentials(value);
    if (!stripped.equals(value)) {
      String upper = name.toUpperCase(Locale.ROOT);
      return Stream.of("PROXY", "INDEX", "REGISTRY", "MIRROR").anyMatch(upper::contains)
          ? stripped
          : null;
    }
    return value.contains("://") && !Secrets.mask(value).equals(value) ? null : value;
  }

  private static boolean matches(List<String> patterns, String name) {
    for (String pattern : patterns) {
      if (new NameGlob(pattern.toUpperCase(Locale.ROOT)).matches(name.toUpperCase(Locale.ROOT))) {
        return true;
      }
    }
    return false;
  }
}
