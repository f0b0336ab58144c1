package dev.plinth.profiles.config;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PortRange;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.paths.Glob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Lays settings over each other. Lists add up, and the last single value counts. */
final class Layers {
  private static final Setting DEFAULT_MODE =
      new Setting(Key.MODE, Mode.ASK, "\"ask\"", Setting.Layer.BUILT_IN, "built-in default");

  private static final Set<Key> PERMITS =
      Set.of(Key.ALLOW, Key.PREAPPROVED, Key.SAFE_READ_COMMANDS);

  final List<Setting> settings = new ArrayList<>();

  void add(Chain chain) {
    settings.addAll(chain.settings);
  }

  /** Whether no project may make the setting, even a trusted one. */
  static boolean isPersonal(Setting setting) {
    return setting.key() == Key.CREDENTIALS
        || setting.key() == Key.PREAPPROVED
        || setting.key().effect() == Key.Effect.CHOOSES;
  }

  /**
   * The settings of a project that would allow more than the layers so far.
   *
   * @param readsLimitedLater whether a later layer limits reads, which the project's would widen
   */
  List<Setting> loosening(Chain project, boolean readsLimitedLater) {
    Profile before = soFar(settings);
    boolean readsLimited = readsLimitedLater || !before.settings(Key.READ).isEmpty();
    return project.settings.stream()
        .filter(setting -> setting.key() == Key.READ ? readsLimited : !tightens(setting, before))
        .toList();
  }

  /** Applies the administrator's policy, which grants nothing and has the last word. */
  void cap(Chain policy) {
    Profile caps = soFar(policy.settings);
    for (Key key : policy.keys) {
      List<Setting> theirs = caps.settings(key);
      if (key == Key.READ || (key.type().isList() && key.effect() == Key.Effect.GRANTS)) {
        settings.removeIf(setting -> setting.key() == key && !isWithin(setting, theirs));
        if (key == Key.READ && soFar(settings).settings(key).isEmpty()) {
          settings.addAll(theirs);
        }
      } else if (key.effect() == Key.Effect.LIMITS) {
        capValue(theirs.get(0));
      } else {
        theirs.stream()
            .filter(setting -> key.effect() == Key.Effect.CHOOSES || tightens(setting, caps))
            .forEach(settings::add);
      }
    }
  }

  /**
   * Where containment is turned off, takes out and returns what lets commands run unasked, unless
   * the file that turns it off says so too. All else was written for contained commands.
   */
  List<Setting> dropPermitsForContained() {
    Profile profile = soFar(settings);
    if (!profile.linuxTier().equals("none")) {
      return List.of();
    }
    String file = fileOf(profile.settings(Key.TIER).get(0));
    List<Setting> dropped =
        settings.stream()
            .filter(setting -> PERMITS.contains(setting.key()) && !fileOf(setting).equals(file))
            .toList();
    settings.removeAll(dropped);
    return dropped;
  }

  private static String fileOf(Setting setting) {
    return setting.source().replaceFirst(":\\d+$", "");
  }

  /**
   * The cap stays among the settings, for flags and sessions, and the value in force follows it.
   */
  private void capValue(Setting cap) {
    Profile before = soFar(settings);
    List<Setting> earlier = before.settings(cap.key());
    if (cap.value() instanceof Mode most) {
      Mode capped = before.mode().cappedAt(most);
      settings.add(cap);
      settings.add(
          capped != before.mode()
              ? new Setting(Key.MODE, capped, "\"" + capped + "\"", cap.layer(), cap.source())
              : earlier.isEmpty() ? DEFAULT_MODE : earlier.get(0));
    } else if (tightens(cap, before)) {
      settings.add(cap);
    } else if (!earlier.isEmpty()) {
      settings.addAll(List.of(cap, earlier.get(0)));
    }
  }

  private static boolean tightens(Setting setting, Profile before) {
    return switch (setting.key().effect()) {
      case RESTRICTS -> !setting.value().equals(false) && !namesAnotherHost(setting);
      case GRANTS -> setting.value().equals(false);
      case CHOOSES -> false;
      case LIMITS -> {
        if (setting.value() instanceof Mode mode) {
          yield mode.cappedAt(before.mode()) == mode;
        }
        List<Setting> earlier = before.settings(setting.key());
        Object unset = setting.key() == Key.PROMPT_EXPIRY ? before.promptExpiry() : Long.MAX_VALUE;
        yield amount(setting.value()) <= amount(earlier.isEmpty() ? unset : earlier.get(0).value());
      }
    };
  }

  /** On Windows, even looking at such a path sends that host the person's credentials. */
  private static boolean namesAnotherHost(Setting setting) {
    return setting.key().type() == Key.Type.PATTERNS
        && setting.value().toString().replace('\\', '/').startsWith("//");
  }

  private static long amount(Object value) {
    return value instanceof Duration duration ? duration.toMillis() : (Long) value;
  }

  private static boolean isWithin(Setting setting, List<Setting> ceiling) {
    String entry = setting.value().toString();
    for (Setting allowed : ceiling) {
      String most = allowed.value().toString();
      boolean covered =
          switch (setting.key().type()) {
            case PATHS -> entry.startsWith(most + "/") && !entry.contains("..");
            case HOSTS ->
                most.equals("*") || (most.startsWith("*.") && entry.endsWith(most.substring(1)));
            case PORTS -> ((PortRange) allowed.value()).contains((PortRange) setting.value());
            case BRANCHES -> Glob.matches(most, entry);
            case VARIABLES -> !Glob.hasWildcard(entry) && Glob.matchesName(most, entry);
            default -> false;
          };
      if (covered || entry.equals(most)) {
        return true;
      }
    }
    return false;
  }

  private static Profile soFar(List<Setting> settings) {
    return new Profile("", settings, List.of(), List.of());
  }
}
