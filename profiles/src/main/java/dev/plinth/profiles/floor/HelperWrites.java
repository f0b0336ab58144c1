package dev.plinth.profiles.floor;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * For a hook, filter or editor: a few files that run nothing, such as the commit message.
 *
 * @param places the files, or folders of them
 */
public record HelperWrites(List<Path> places) implements GateException {
  /** Opens nothing: what every ordinary command has. */
  public static final GateException NONE = new HelperWrites(List.of());

  public HelperWrites {
    places = List.copyOf(places);
  }

  /** Plain files only: the supervisor and git will open these, and a link could lead anywhere. */
  @Override
  public boolean opens(Path file, Act act) {
    return places.contains(file)
        ? act == Act.MODIFY
            || (!Files.isDirectory(file) && (act == Act.CREATE || act == Act.REMOVE))
        : act != Act.MAKE_DIRECTORY && places.contains(file.getParent());
  }
}
