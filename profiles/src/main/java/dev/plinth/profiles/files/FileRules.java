package dev.plinth.profiles.files;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.GateException;
import dev.plinth.profiles.floor.Zone;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The file policy of one command. Paths are absolute {@link dev.plinth.profiles.OsText} strings
 * whose directories are already resolved. The broker asks on every change, from any thread.
 */
public interface FileRules {
  Zone zoneOf(String path);

  default FileRules with(GateException exception) {
    throw new UnsupportedOperationException();
  }

  default FileRules withAliases(FileAliases known) {
    throw new UnsupportedOperationException();
  }

  default List<String> starts() {
    return List.of();
  }

  default List<String> pinned() {
    return List.of();
  }

  /** Why the act is refused, or null if it is allowed. */
  @Nullable Denial judgeWrite(String path, Act act);

  /** As {@link #judgeWrite}, for a path in private temp: only by-path entries and pins count. */
  @Nullable Denial judgeTempWrite(String path, Act act);

  /**
   * Why a rename or a link is refused for what it would bring along, once both its ends have passed
   * {@link #judgeWrite}. An allowed link is taken to have been made.
   *
   * @param source the old name of a rename or a hard link, or the text of a symbolic link
   */
  default @Nullable Denial judgeArrival(String source, String path, boolean link) {
    return null;
  }

  /** Why a file with several names must not change: one of them is on the floor or hidden. */
  @Nullable Denial judgeHardLinked(String path, long device, long inode);

  /** Why the content must not be read, or null if it may. */
  @Nullable Denial judgeRead(String path);

  /** False makes the broker refuse a change whose path goes through a symlink, for gated git. */
  default boolean writesThroughLinks() {
    return true;
  }

  default FilteredFiles filtered() {
    return FilteredFiles.NONE;
  }

  /** The same policy as lists, for backends that hand it to the kernel beforehand. */
  FileLayout layout();
}
