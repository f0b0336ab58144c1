package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The person's git, at a real path that commands cannot change. */
public final class RealGit {
  private static final Path SYSTEMS = OsText.path("/usr/bin/git");

  private final Path program;
  private final boolean dependsOnItsPlace;
  private volatile @Nullable Path execPath;

  private RealGit(Path program) {
    this.program = program;
    dependsOnItsPlace = !program.startsWith("/usr/bin") && looksAtItsOwnPath(program);
  }

  /** Where the shim takes git's place. One that finds its libraries from its own path must stay. */
  public @Nullable Path covered() {
    if (!dependsOnItsPlace) {
      return program;
    }
    return Files.isRegularFile(SYSTEMS, LinkOption.NOFOLLOW_LINKS) ? SYSTEMS : null;
  }

  private static boolean looksAtItsOwnPath(Path program) {
    try {
      String bytes = Files.readString(program, StandardCharsets.ISO_8859_1);
      return bytes.startsWith("#!")
          || Stream.of("$ORIGIN", "${ORIGIN}", "/proc/self/exe").anyMatch(bytes::contains);
    } catch (IOException e) {
      // A git that stays in its place gains no rights by that.
      return true;
    }
  }

  public Path program() {
    return program;
  }

  /** Where the shim finds it: a backend that covers it with the shim keeps it elsewhere. */
  public List<String> placesForShim() {
    return dependsOnItsPlace
        ? List.of(OsText.of(program))
        : List.of(
            LaunchCallbacks.GateEndpoint.ORIGINALS + "/" + OsText.of(program.getFileName()),
            OsText.of(program));
  }

  /** The directory of git's own helper programs. */
  Path execPath(Supplier<String> askGit) {
    Path known = execPath;
    if (known == null) {
      known = OsText.path(askGit.get().strip());
      execPath = known;
    }
    return known;
  }

  /** Searches a PATH once. */
  public static final class Finder {
    private static final int MAX_REMEMBERED = 64;
    private final Map<String, RealGit> byPath = new ConcurrentHashMap<>();

    public @Nullable RealGit find(String searchPath, CallPaths places) {
      RealGit known = byPath.get(searchPath);
      if (known != null && Files.isExecutable(known.program) && !places.isWritable(known.program)) {
        return known;
      }
      for (String directory : searchPath.split(":", -1)) {
        Path file = OsText.path(directory).resolve("git");
        if (file.isAbsolute() && Files.isExecutable(file) && isGit(file, places)) {
          if (byPath.size() >= MAX_REMEMBERED) {
            byPath.clear();
          }
          RealGit found = new RealGit(LinkResolver.resolve(file));
          byPath.put(searchPath, found);
          return found;
        }
      }
      return null;
    }

    /** A link to a program of another name is a dispatcher, such as the shim itself. */
    private static boolean isGit(Path file, CallPaths places) {
      return Files.isRegularFile(file)
          && LinkResolver.resolve(file).endsWith("git")
          && !places.isCommandControlled(file);
    }
  }
}
