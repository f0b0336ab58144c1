package dev.plinth.supervisor.workspace.history;

/**
 * One thing of a repository's that went from one value to another. An empty value says that it was
 * not there.
 *
 * @param place the common directory for what worktrees share, and else the working tree
 * @param name a ref's, or one that starts with a prefix given here
 */
public record GitChange(String place, String name, String before, String after) {
  /** Its value is the commit, a space, and the branch. */
  public static final String HEAD = "HEAD";

  /** Its value has a line for each stash, newest first: the commit, a space, and the message. */
  public static final String STASH = "refs/stash";

  /** Then a path. Its value has a line for each stage: mode, id, stage and flags. */
  public static final String INDEX = "index ";

  /** Then a file that holds the state of a merge or a rebase. Its value is "=" and the content. */
  public static final String FILE = "file ";

  /** Then what was pushed where. */
  public static final String PUSH = "push ";

  static final String HEADS = "refs/heads/";

  public boolean isHead() {
    return name.equals(HEAD);
  }

  public boolean isBranch() {
    return name.startsWith(HEADS);
  }

  public String shortName() {
    return name.replaceFirst("^(refs/heads/|refs/tags/|index |file |push )", "");
  }

  /** What it is, for people. */
  public String label() {
    if (name.startsWith(INDEX)) {
      return "the index's entry for " + shortName();
    }
    if (name.equals(STASH)) {
      return "the list of stashes";
    }
    return (isBranch() ? "branch " : name.startsWith("refs/tags/") ? "tag " : "") + shortName();
  }

  boolean isShared() {
    return isShared(name);
  }

  static boolean isShared(String name) {
    return name.startsWith("refs/") || name.startsWith(PUSH);
  }

  GitChange from(String value) {
    return new GitChange(place, name, value, after);
  }
}
