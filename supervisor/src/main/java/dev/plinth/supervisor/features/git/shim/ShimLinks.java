package dev.plinth.supervisor.features.git.shim;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Directories of links to the shim, which commands can read and not change. Each is made once. */
public final class ShimLinks {
  /** All of git's own programs that gated git may start, with the files that they load. */
  private static final List<String> GIT_PROGRAMS =
      List.of(
          "git-remote-http",
          "git-remote-https",
          "git-submodule",
          "git-bisect",
          "git-sh-setup",
          "git-sh-i18n",
          "git-sh-i18n--envsubst");

  private final Nest nest;
  private final Path shim;
  private volatile @Nullable Path forCommands;

  public ShimLinks(Nest nest, Path shim) {
    this.nest = nest;
    this.shim = shim;
  }

  public Path shim() {
    return shim;
  }

  /** Holds {@code git} alone. */
  public Path forCommands() {
    Path known = forCommands;
    if (known == null || !Files.isDirectory(known)) {
      known = directoryOf(Map.of("git", shim));
      forCommands = known;
    }
    return known;
  }

  /** Gated git's exec path: git's own programs, and a trampoline for everything else. */
  public Path forGatedGit(Path git, Path execPath, List<String> trampolines) {
    Map<String, Path> links = toShim(trampolines);
    links.put("git", git);
    GIT_PROGRAMS.forEach(name -> links.put(name, execPath.resolve(name)));
    return directoryOf(links);
  }

  public Path named(Collection<String> names) {
    return directoryOf(toShim(names));
  }

  private Map<String, Path> toShim(Collection<String> names) {
    Map<String, Path> links = new TreeMap<>();
    names.forEach(name -> links.put(name, shim));
    return links;
  }

  /** Named after its content and moved into place whole, so supervisors can share it. */
  private Path directoryOf(Map<String, Path> links) {
    Path directory =
        nest.scratch().resolve("git-" + UUID.nameUUIDFromBytes(OsText.encode(links.toString())));
    if (Files.isDirectory(directory)) {
      return directory;
    }
    try {
      Path draft = Files.createTempDirectory(Nest.createPrivate(nest.scratch()), "git-draft");
      for (Map.Entry<String, Path> link : links.entrySet()) {
        Files.createSymbolicLink(draft.resolve(link.getKey()), link.getValue());
      }
      Files.move(draft, directory, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (!Files.isDirectory(directory)) {
        throw new PlinthException(
            "cannot make " + directory + " (" + e + "). Check that its disk is writable.", e);
      }
    }
    return directory;
  }
}
