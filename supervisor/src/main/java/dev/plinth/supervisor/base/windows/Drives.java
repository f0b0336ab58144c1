package dev.plinth.supervisor.base.windows;

import dev.plinth.bridge.windows.FileNames;
import dev.plinth.bridge.windows.WindowsException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The questions that resolving asks of a machine, each as in {@link FileNames}. */
public interface Drives {
  FileNames.@Nullable Entry find(String path) throws IOException;

  @Nullable String readLink(String path) throws IOException;

  List<String> hardLinks(String path) throws IOException;

  /** The long names in a directory. */
  List<String> list(String directory) throws IOException;

  @Nullable String driveTarget(String drive);

  @Nullable String mountPoint(String volume);

  /** The machine that this JVM runs on. */
  final class Real implements Drives {
    @Override
    public FileNames.@Nullable Entry find(String path) throws IOException {
      try {
        return FileNames.find(path);
      } catch (WindowsException e) {
        throw new IOException(e.getMessage(), e);
      }
    }

    @Override
    public @Nullable String readLink(String path) throws IOException {
      try {
        return FileNames.readLink(path);
      } catch (WindowsException e) {
        throw new IOException(e.getMessage(), e);
      }
    }

    @Override
    public List<String> hardLinks(String path) throws IOException {
      try {
        return FileNames.hardLinks(path);
      } catch (WindowsException | LinkageError e) {
        throw new IOException(e.getMessage(), e);
      }
    }

    @Override
    public List<String> list(String directory) {
      String[] names = Path.of(directory).toFile().list();
      return names == null ? List.of() : List.of(names);
    }

    @Override
    public @Nullable String driveTarget(String drive) {
      return FileNames.driveTarget(drive);
    }

    @Override
    public @Nullable String mountPoint(String volume) {
      return FileNames.mountPoint(volume);
    }
  }
}
