package dev.plinth.profiles.floor;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * For a hook, filter or editor: a few files that run nothing, such as the commit message.
 *
 * @param places the files, or folders of them
 * @param lfsStore whether the places are stores of Git LFS, to which objects can only be added
 */
public record HelperWrites(List<Path> places, boolean lfsStore) implements GateException {
  /** Opens nothing: what every ordinary command has. */
  public static final GateException NONE = new HelperWrites(List.of());

  public HelperWrites {
    places = List.copyOf(places);
  }

  public HelperWrites(List<Path> places) {
    this(places, false);
  }

  /** Plain files only: the supervisor and git will open these, and a link could lead anywhere. */
  @Override
  public boolean opens(Path file, Act act) {
    if (lfsStore) {
      boolean kept =
          places.contains(file)
              || places.stream().anyMatch(at -> file.startsWith(at.resolve("objects")));
      return !kept || act == Act.MAKE_DIRECTORY || !Files.exists(file);
    }
    return places.contains(file)
        ? act == Act.MODIFY
            || (!Files.isDirectory(file) && (act == Act.CREATE || act == Act.REMOVE))
        : act != Act.MAKE_DIRECTORY && places.contains(file.getParent());
  }
}
