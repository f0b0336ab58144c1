package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import dev.plinth.supervisor.workspace.repository.Blobs;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.UnreadableRepositoryException;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What each repository's latest commit has. Where git cannot tell, it has nothing. */
final class Commits {
  /** A repository at one commit. Its files are listed when first needed. */
  static final class Head {
    final String store;
    private final Repository repository;
    private final String id;
    private final int rootLength;
    private @Nullable Map<String, String> blobs;

    private Head(Repository repository, String id) {
      this.repository = repository;
      this.id = id;
      store = OsText.of(repository.commonDirectory()).intern();
      rootLength = OsText.of(repository.root()).replaceFirst("/$", "").length();
    }

    @Nullable String blobAt(String path) {
      if (blobs == null) {
        try {
          blobs = Blobs.in(repository, id);
        } catch (UnreadableRepositoryException e) {
          blobs = Map.of();
        }
      }
      return blobs.get(path.substring(rootLength + 1));
    }
  }

  private Map<String, Optional<Head>> earlier = Map.of();
  private Map<String, Optional<Head>> byFolder = new HashMap<>();

  /** Forgets which commits are the latest. */
  void lookAgain() {
    earlier = byFolder;
    byFolder = new HashMap<>();
  }

  /** Whether the folder's files have another commit behind them than at the look before. */
  boolean hasMoved(String folder) {
    return !Optional.ofNullable(headOf(folder)).equals(earlier.get(folder));
  }

  @Nullable Head headOf(String folder) {
    Optional<Head> head = byFolder.get(folder);
    if (head == null) {
      if (Files.exists(OsText.path(folder + "/.git"))) {
        head = read(folder);
      } else {
        head = Optional.ofNullable(folder.isEmpty() ? null : headOf(PathTree.parentOf(folder)));
      }
      byFolder.put(folder, head);
    }
    return head.orElse(null);
  }

  private Optional<Head> read(String folder) {
    try {
      Repository repository = Repository.enclosing(OsText.path(folder + "/"));
      String id = repository == null ? null : repository.idOf("HEAD");
      if (repository == null || id == null) {
        return Optional.empty();
      }
      return Objects.requireNonNullElse(earlier.get(folder), Optional.<Head>empty())
          .filter(known -> known.id.equals(id) && known.repository.equals(repository))
          .or(() -> Optional.of(new Head(repository, id)));
    } catch (UnreadableRepositoryException e) {
      return Optional.empty();
    }
  }

  /** Whether the blob has just these bytes, which it does not where a filter converts the file. */
  static boolean isBlob(String id, byte[] content) {
    try {
      MessageDigest digest = MessageDigest.getInstance(id.length() == 40 ? "SHA-1" : "SHA-256");
      digest.update(OsText.encode("blob " + content.length + "\0"));
      return HexFormat.of().formatHex(digest.digest(content)).equals(id);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has both", e);
    }
  }
}
