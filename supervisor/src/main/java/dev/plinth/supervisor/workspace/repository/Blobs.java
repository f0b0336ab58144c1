package dev.plinth.supervisor.workspace.repository;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Committed content, many files to one git. A failure is an {@link UnreadableRepositoryException}.
 */
public final class Blobs {
  private static final String TYPE = " blob ";

  private Blobs() {}

  /** The blob of each file and link in a commit, by its name. */
  public static Map<String, String> in(Repository repository, String commit) {
    Map<String, String> blobs = new HashMap<>();
    String all = Plumbing.read(repository, "--no-replace-objects", "ls-tree", "-r", "-z", commit);
    for (String entry : all.split("\0", -1)) {
      int type = entry.indexOf(' ');
      int tab = entry.indexOf('\t');
      if (entry.startsWith(TYPE, type)) {
        blobs.put(entry.substring(tab + 1), entry.substring(type + TYPE.length(), tab));
      }
    }
    return blobs;
  }

  /** The content of those blobs that git has, which must fit in memory together. */
  public static Map<String, byte[]> read(Repository repository, List<String> blobs) {
    return ReadOnlyGit.run(
        repository,
        new ReadOnlyGit.Input(Map.of(), String.join("\n", blobs) + "\n"),
        output -> {
          Map<String, byte[]> contents = new HashMap<>();
          for (String blob : blobs) {
            String size = Index.until(output, '\n', 1);
            if (size.matches("\\d{1,9}")) {
              contents.put(blob, output.readNBytes(Integer.parseInt(size)));
              output.skipNBytes(1);
            }
          }
          return contents;
        },
        "--no-replace-objects",
        "cat-file",
        "--batch=%(objectsize)");
  }
}
