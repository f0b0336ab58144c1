package dev.plinth.supervisor.features.git.shim;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.rules.Words;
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

  /**
   * The exec path for the script git-subtree, which then runs as any command does. It keeps its
   * cache below $GIT_DIR and has no other use for that variable, so it is given temp there.
   */
  public Path forSubtree(Path execPath) {
    String setup =
        "unset GIT_EXEC_PATH\n. "
            + Words.quote(OsText.of(execPath.resolve("git-sh-setup")))
            + "\nunset GIT_DIR\nGIT_DIR=${TMPDIR:-/tmp}\n";
    return directoryOf(
        new TreeMap<>(Map.of("git", shim, "git-subtree", execPath.resolve("git-subtree"))),
        Map.of("git-sh-setup", setup));
  }

  public Path named(Collection<String> names) {
    return directoryOf(toShim(names));
  }

  private Map<String, Path> toShim(Collection<String> names) {
    Map<String, Path> links = new TreeMap<>();
    names.forEach(name -> links.put(name, shim));
    return links;
  }

  private Path directoryOf(Map<String, Path> links) {
    return directoryOf(links, Map.of());
  }

  /** Named after its content and moved into place whole, so supervisors can share it. */
  private Path directoryOf(Map<String, Path> links, Map<String, String> texts) {
    Path directory =
        nest.scratch()
            .resolve("git-" + UUID.nameUUIDFromBytes(OsText.encode(links + texts.toString())));
    if (Files.isDirectory(directory)) {
      return directory;
    }
    try {
      Path draft = Files.createTempDirectory(Nest.createPrivate(nest.scratch()), "git-draft");
      for (Map.Entry<String, Path> link : links.entrySet()) {
        Files.createSymbolicLink(draft.resolve(link.getKey()), link.getValue());
      }
      for (Map.Entry<String, String> text : texts.entrySet()) {
        Files.write(draft.resolve(text.getKey()), OsText.encode(text.getValue()));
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
