package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.network.Endpoint;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works out the smallest additions to a profile that would clear denials. */
public final class ProfileSuggestions {
  /** Folders of a home that many programs share, so that no one program is given them whole. */
  private static final List<String> SHARED =
      List.of(
          ".cache",
          ".config",
          ".local/share",
          ".local/state",
          ".local/bin",
          "bin",
          "Library/Caches");

  /** Each tool has one folder in these, and needs all of it. */
  private static final List<String> TOOL_DATA = List.of(".cache", ".local/state", "Library/Caches");

  private final Path home;
  private final Predicate<Endpoint> hostMayBeAllowed;
  private final List<Setting> accepted = new ArrayList<>();
  private final Set<Setting> offered = new HashSet<>();
  private final Map<Key, Set<Path>> refusedPaths = new EnumMap<>(Key.class);

  /** The predicate is false for a host that a rule or the mode refuses, which no grant reopens. */
  public ProfileSuggestions(Path home, Predicate<Endpoint> hostMayBeAllowed) {
    this.home = home;
    this.hostMayBeAllowed = hostMayBeAllowed;
  }

  /** What would clear these denials and was not offered before. Never the floor or a secret. */
  public List<Setting> offer(List<Denial> denials) {
    for (Denial denial : denials) {
      Key key = keyFor(denial);
      if (key == Key.WRITE || key == Key.READ) {
        refusedPaths
            .computeIfAbsent(key, any -> new HashSet<>())
            .add(OsText.path(denial.resource()));
      }
    }
    List<Setting> needed = new ArrayList<>();
    for (Denial denial : denials) {
      Setting addition = additionFor(denial);
      if (addition != null) {
        needed.add(addition);
      }
    }
    return smallest(needed).stream().filter(offered::add).toList();
  }

  public boolean canClear(Denial denial) {
    return additionFor(denial) != null;
  }

  public void accept(Setting addition) {
    accepted.add(addition);
  }

  public List<Setting> accepted() {
    return smallest(accepted);
  }

  @Nullable Setting additionFor(Denial denial) {
    Key key = keyFor(denial);
    try {
      if (key == null) {
        return null;
      }
      String resource = denial.resource();
      if (key == Key.HOSTS) {
        Endpoint host =
            resource.contains("://") ? Endpoint.ofUrl(resource) : Endpoint.parse(resource, 443);
        InetAddress address = host.address();
        // Clouds hand out credentials at a link-local address.
        boolean secret = address != null && address.isLinkLocalAddress();
        return !secret && hostMayBeAllowed.test(host)
            ? ProfileText.setting(key, host.toString(), "learnt")
            : null;
      }
      Path path = OsText.path(resource);
      if (!path.isAbsolute()
          || home.startsWith(path)
          || resource.codePoints().anyMatch(OsText::isEscapedByte)) {
        return null;
      }
      return ProfileText.setting(key, spell(widened(key, path)), "learnt");
    } catch (PlinthException e) {
      // No profile can name it.
      return null;
    }
  }

  private static @Nullable Key keyFor(Denial denial) {
    return switch (denial.rule()) {
      case "outside" -> Key.WRITE;
      case "unreadable" -> Key.READ;
      case "network.socket" -> Key.SOCKETS;
      case "network.port", "network.address" -> Key.HOSTS;
      default ->
          denial.kind() == Denial.Kind.NETWORK && denial.rule().matches("mode\\.(?!plan$).*")
              ? Key.HOSTS
              : null;
    };
  }

  /**
   * A tool that was refused several names in one folder, as with temporary names, needs the folder.
   */
  private Path widened(Key key, Path path) {
    for (String name : TOOL_DATA) {
      Path parent = home.resolve(name);
      if (key == Key.WRITE && path.startsWith(parent) && !path.equals(parent)) {
        return parent.resolve(path.getName(parent.getNameCount()));
      }
    }
    Path folder = Objects.requireNonNull(path.getParent());
    long siblings =
        refusedPaths.getOrDefault(key, Set.of()).stream()
            .filter(other -> folder.equals(other.getParent()))
            .count();
    boolean shared =
        folder.getNameCount() < 2
            || home.startsWith(folder)
            || SHARED.stream().anyMatch(name -> home.resolve(name).startsWith(folder));
    return siblings > 1 && !shared ? folder : path;
  }

  /** A resolved path as a profile would name it. */
  public String spell(Path path) {
    return path.startsWith(home) && !path.equals(home)
        ? "~/" + OsText.of(home.relativize(path))
        : OsText.of(path);
  }

  private static List<Setting> smallest(List<Setting> settings) {
    return settings.stream()
        .distinct()
        .filter(setting -> settings.stream().noneMatch(other -> covers(other, setting)))
        .toList();
  }

  private static boolean covers(Setting wider, Setting narrower) {
    return wider.key() == narrower.key()
        && narrower.value().toString().startsWith(wider.value() + "/");
  }
}
