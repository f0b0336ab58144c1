package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.Subtrees;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an agent that runs under {@code plinth agent} may change of its own files. Its commands get
 * none of this. All paths are resolved.
 */
public final class AgentState implements GateException {
  private final List<Path> copies;
  private final List<Path> kept;
  private final List<Path> readable;

  // Worked out once, since the broker asks about each of the agent's writes.
  private final List<Path> closedFolded;
  private final List<String> keptNames;
  private final List<String> placeNames;
  private final List<String> readableNames;

  /**
   * Names the agent's files by what it may do with them.
   *
   * @param copies folders that only this run loads, so that anything may be written in them
   * @param kept files and folders that a later start reads as data, such as transcripts
   * @param closed what lies in a kept folder and can run code
   * @param readable the agent's own settings and program, which it reads with their secrets
   */
  public AgentState(List<Path> copies, List<Path> kept, List<Path> closed, List<Path> readable) {
    this.copies = List.copyOf(copies);
    this.kept = List.copyOf(kept);
    this.readable = List.copyOf(readable);
    closedFolded = closed.stream().map(AgentState::folded).toList();
    keptNames = kept.stream().map(OsText::of).toList();
    placeNames = places().stream().map(OsText::of).toList();
    readableNames = readable.stream().map(OsText::of).toList();
  }

  public List<Path> readable() {
    return readable;
  }

  @Override
  public List<Path> places() {
    return Stream.concat(copies.stream(), kept.stream()).toList();
  }

  @Override
  public boolean covers(String path) {
    return Subtrees.anyContains(placeNames, path);
  }

  @Override
  public boolean opens(Path file, Act act) {
    Path folded = folded(file);
    return !copies.contains(file)
        && closedFolded.stream()
            .noneMatch(
                each -> folded.startsWith(each) || (act == Act.REPLACE && each.startsWith(folded)));
  }

  @Override
  public boolean reveals(String path) {
    return covers(path) || Subtrees.anyContains(readableNames, path);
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
    boolean within = !link && Subtrees.anyContains(keptNames, source) && !kept.contains(to);
    return !Subtrees.anyContains(keptNames, path) || plain || within
        ? null
        : DenialReason.NEST.of(Act.CREATE, path);
  }

  /** Without regard to case, since the disk may have none. */
  private static Path folded(Path file) {
    return Path.of(NameMatching.FOLDED.key(file.toString()));
  }
}
