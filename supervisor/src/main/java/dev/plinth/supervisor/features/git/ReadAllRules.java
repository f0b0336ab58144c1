package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** File rules that read all that the person can, for programs that run no code of a command's. */
final class ReadAllRules extends ExtraWriteRules {
  ReadAllRules(FileRules usual, List<Path> places) {
    super(usual, places);
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    return null;
  }

  @Override
  public FileLayout layout() {
    FileLayout layout = super.layout();
    return new FileLayout(
        layout.writable(),
        layout.caches(),
        layout.floorPaths(),
        layout.floorNames(),
        List.of("/"),
        List.of(),
        List.of(),
        Map.of());
  }
}
