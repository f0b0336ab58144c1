package dev.plinth.profiles.floor;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The protected files that have more than one name. Built only when a command changes such a file.
 */
public final class HardLinks {
  private final Map<Inode, ProtectedPath> linked = new HashMap<>();

  private final Path workspace;

  private record Inode(long device, long number) {}

  public HardLinks(List<ProtectedPath> entries, Path workspace) throws IOException {
    this.workspace = workspace;
    for (ProtectedPath entry : entries) {
      if (Files.exists(entry.path())) {
        Files.walkFileTree(entry.path(), new Collector(entry));
      }
    }
  }

  /** The protected name of this inode, if it has one. */
  public @Nullable ProtectedPath find(long device, long inode) {
    return linked.get(new Inode(device, inode));
  }

  private final class Collector extends SimpleFileVisitor<Path> {
    private final ProtectedPath entry;

    Collector(ProtectedPath entry) {
      this.entry = entry;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
      // Worktrees are workspaces, whose files package managers link to their stores.
      boolean worktrees = entry.refusal() == DenialReason.NEST && directory.endsWith("worktrees");
      boolean spared = directory.equals(workspace) && !directory.equals(entry.path());
      return worktrees || spared ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      try {
        Map<String, Object> found =
            Files.readAttributes(file, "unix:nlink,dev,ino", LinkOption.NOFOLLOW_LINKS);
        if (attributes.isRegularFile() && number(found, "nlink") > 1) {
          linked.putIfAbsent(
              new Inode(number(found, "dev"), number(found, "ino")),
              new ProtectedPath(file, entry.refusal(), entry.origin(), entry.sparesWorkspace()));
        }
        return FileVisitResult.CONTINUE;
      } catch (IOException e) {
        return visitFileFailed(file, e);
      }
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
      // It went away meanwhile, or it is closed to the person, and so was never theirs to link.
      if (cause instanceof NoSuchFileException || cause instanceof AccessDeniedException) {
        return FileVisitResult.CONTINUE;
      }
      throw cause;
    }
  }

  private static long number(Map<String, Object> attributes, String name) {
    return ((Number) Objects.requireNonNull(attributes.get(name))).longValue();
  }
}
