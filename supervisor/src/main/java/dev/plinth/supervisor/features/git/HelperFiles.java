package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The file rules of a hook, filter or editor: the call's own, and a few files that run nothing. */
final class HelperFiles extends ExtraWriteRules {
  HelperFiles(FileRules usual, List<Path> places) {
    super(usual, places);
  }

  /** Plain files only: the supervisor and git will open these, and a link could lead anywhere. */
  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    Path file = OsText.path(path);
    boolean isPlace = places.contains(file);
    boolean allowed =
        isPlace
            ? act == Act.MODIFY
                || (!Files.isDirectory(file) && (act == Act.CREATE || act == Act.REMOVE))
            : act != Act.MAKE_DIRECTORY && places.contains(file.getParent());
    return allowed ? null : usual.judgeWrite(path, act);
  }
}
