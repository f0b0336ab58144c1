package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.NameMatching;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an agent that runs under {@code plinth agent} may change of its own files. Its commands get
 * none of this. All paths are resolved.
 *
 * @param copies folders that only this run loads, so that anything may be written in them
 * @param kept files and folders that a later start reads as data, such as transcripts
 * @param closed what lies in a kept folder and can run code
 * @param readable the agent's own settings and program, which it reads with their secrets
 */
public record AgentState(List<Path> copies, List<Path> kept, List<Path> closed, List<Path> readable)
    implements GateException {
  public AgentState {
    copies = List.copyOf(copies);
    kept = List.copyOf(kept);
    closed = List.copyOf(closed);
    readable = List.copyOf(readable);
  }

  @Override
  public List<Path> places() {
    return Stream.concat(copies.stream(), kept.stream()).toList();
  }

  @Override
  public boolean covers(String path) {
    return holds(copies, path) || holds(kept, path);
  }

  @Override
  public boolean opens(Path file, Act act) {
    // Without regard to case, since the disk may have none.
    Path folded = Path.of(NameMatching.FOLDED.key(file.toString()));
    return !copies.contains(file)
        && closed.stream()
            .map(each -> Path.of(NameMatching.FOLDED.key(each.toString())))
            .noneMatch(
                each -> folded.startsWith(each) || (act == Act.REPLACE && each.startsWith(folded)));
  }

  @Override
  public boolean reveals(String path) {
    return covers(path) || holds(readable, path);
  }

  /**
   * Keeps links out of what is kept: a later start would follow them with the person's rights.
   *
   * @param source the old name of a rename or a hard link, or the text of a symbolic link
   */
  public @Nullable Denial judgeArrival(String source, String path, boolean link) {
    Path to = OsText.path(path);
    Path from = OsText.path(source);
    boolean plain = !link && Files.isRegularFile(from, LinkOption.NOFOLLOW_LINKS);
    boolean within = !link && holds(kept, source) && !kept.contains(to);
    return !holds(kept, path) || plain || within ? null : DenialReason.NEST.of(Act.CREATE, path);
  }

  private static boolean holds(List<Path> trees, String path) {
    for (Path tree : trees) {
      // The text rules out most paths, and is much quicker to compare.
      if (path.startsWith(OsText.of(tree)) && OsText.path(path).startsWith(tree)) {
        return true;
      }
    }
    return false;
  }
}
