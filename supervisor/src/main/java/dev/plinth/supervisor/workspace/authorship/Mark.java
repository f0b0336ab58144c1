package dev.plinth.supervisor.workspace.authorship;

import org.jspecify.annotations.Nullable;

/**
 * What Plinth's commands did to the file at a name.
 *
 * @param made it holds nothing but what they put there
 * @param origin where it was before they moved it; a directory's covers all below
 * @param base git's id for what it held before they edited it
 * @param author the command that may still be writing it; null once that has ended
 * @param version the {@link FileStat#version} that they left. Any other is someone's later edit.
 *     Zero while the author may have the file open.
 * @param changed the {@link FileStat#editTime} that they left, once the author has ended. Else
 *     zero.
 */
record Mark(
    boolean made,
    @Nullable String origin,
    @Nullable String base,
    @Nullable MarkUpdater author,
    long version,
    long changed) {
  static final Mark NONE = new Mark(false, null, null, null, 0, 0);

  boolean isLive() {
    return author != null && author.isLive();
  }

  boolean isOpen() {
    return isLive() && version == 0;
  }

  /** Whether nobody else has changed the file since. */
  boolean describes(@Nullable FileStat now) {
    return isOpen()
        || (version != 0
            && now != null
            && now.version() == version
            && (changed == 0 || now.editTime() == 0 || now.editTime() == changed));
  }

  Mark writtenBy(MarkUpdater writer) {
    return new Mark(made, origin, base, writer, 0, 0);
  }

  Mark closedAt(long left) {
    return new Mark(made, origin, base, author, left, 0);
  }

  Mark settledAt(FileStat left) {
    return new Mark(made, origin, base, null, left.version(), left.editTime());
  }

  /** A rename moves the change time. */
  Mark renamed(@Nullable FileStat now) {
    return changed != 0 && now != null && now.version() == version ? settledAt(now) : this;
  }

  Mark from(@Nullable String place) {
    return new Mark(made, place, base, author, version, changed);
  }
}
