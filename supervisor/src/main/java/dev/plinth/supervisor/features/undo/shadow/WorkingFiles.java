package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.PinnedDirectory;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import dev.plinth.supervisor.workspace.authorship.PathTree;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens files through no link, since a running command could swap a folder for one to a secret. */
final class WorkingFiles implements AutoCloseable {
  private String folder = "";
  private @Nullable PinnedDirectory pinned;

  Descriptor open(String path) throws IOException {
    String parent = PathTree.parentOf(path);
    if (pinned == null || !parent.equals(folder)) {
      close();
      pinned =
          PinnedDirectory.walk(
              Stream.of(parent.split("/", -1)).skip(1).map(OsText::encode).toList());
      folder = parent;
    }
    return pinned.openForReading(OsText.encode(PathTree.nameOf(path)));
  }

  /** A file's content, or a link's target. */
  InputStream read(String path, FileStat stat) throws IOException {
    return stat.isLink()
        ? new ByteArrayInputStream(
            OsText.encode(OsText.of(Files.readSymbolicLink(OsText.path(path)))))
        : open(path).input();
  }

  @Override
  public void close() {
    if (pinned != null) {
      pinned.close();
      pinned = null;
    }
  }
}
