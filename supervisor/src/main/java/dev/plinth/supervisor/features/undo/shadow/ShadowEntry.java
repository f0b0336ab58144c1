package dev.plinth.supervisor.features.undo.shadow;

import dev.plinth.supervisor.workspace.authorship.FileStat;

/**
 * What the shadow knows of one name.
 *
 * @param work whether its deletion would be that of someone's work
 */
public record ShadowEntry(FileStat stat, boolean work, Content content) {
  /** Where the content is to be had. */
  public sealed interface Content {}

  /**
   * Nothing is kept yet, or it is a folder.
   *
   * @param wasWork the name has held someone's work, so no later evidence makes it build output
   */
  public record Unkept(boolean wasWork) implements Content {}

  /** Build output, whose root is so many of the path's first characters. */
  public record Output(int rootLength) implements Content {}

  /** In one of the shadow's numbered files. */
  public record Copy(long file, long offset) implements Content {}

  /** A commit has these very bytes. {@code store} is the repository's common directory. */
  public record Blob(String store, String id) implements Content {}

  /** It could not be kept. */
  public record Lost(String why) implements Content {}

  ShadowEntry with(Content other) {
    return new ShadowEntry(stat, work, other);
  }

  public boolean isOutput() {
    return content instanceof Output;
  }
}
