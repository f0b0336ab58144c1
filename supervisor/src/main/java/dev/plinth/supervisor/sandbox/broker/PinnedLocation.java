package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Zone;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a path led: a pinned directory with a name in it, a pinned file, or both. The broker judges
 * this and acts on this, never on the caller's path again.
 */
public final class PinnedLocation implements AutoCloseable {
  private final LongPaths names;
  private final @Nullable Descriptor parent;
  private final String name;
  private final boolean trailingSlash;
  private final @Nullable Descriptor pinned;
  private @Nullable Stat stat;
  private boolean looked;
  private @Nullable String path;

  /** Set once it has been judged. */
  @Nullable Zone zone;

  /** Takes ownership of both descriptors. */
  PinnedLocation(
      LongPaths names,
      @Nullable Descriptor parent,
      String name,
      boolean trailingSlash,
      @Nullable Descriptor pinned) {
    this.names = names;
    this.parent = parent;
    this.name = name;
    this.trailingSlash = trailingSlash;
    this.pinned = pinned;
  }

  /** A file that was reached through a descriptor, and may have no name at all. */
  public static PinnedLocation of(LongPaths names, Descriptor pinned) {
    return new PinnedLocation(names, null, "", false, pinned);
  }

  /** The same entry, having looked at what is there: null for nothing. */
  PinnedLocation holding(@Nullable Descriptor found) {
    PinnedLocation location = new PinnedLocation(names, parent, name, trailingSlash, found);
    location.looked = found == null;
    return location;
  }

  public Descriptor parent() {
    return Objects.requireNonNull(parent);
  }

  String name() {
    return name;
  }

  /** The name as the caller spelt it, so that the kernel gives its usual errors. */
  public byte[] spelling() {
    return OsText.encode(trailingSlash ? name + "/" : name);
  }

  public boolean hasTrailingSlash() {
    return trailingSlash;
  }

  boolean isThroughDescriptor() {
    return parent == null;
  }

  /** "." and "..", which no call can make, remove or rename. */
  boolean isDots() {
    return name.equals(".") || name.equals("..");
  }

  public Descriptor file() throws ErrnoException {
    if (pinned == null) {
      throw new ErrnoException("lookup", Errno.ENOENT);
    }
    return pinned;
  }

  /** Null if nothing is there. */
  public @Nullable Stat stat() throws ErrnoException {
    if (!looked) {
      stat =
          pinned != null
              ? Stat.of(pinned.number())
              : Stat.at(parent().number(), OsText.encode(name));
      looked = true;
    }
    return stat;
  }

  public Stat existing() throws ErrnoException {
    Stat found = stat();
    if (found == null) {
      throw new ErrnoException("lookup", Errno.ENOENT);
    }
    if (trailingSlash && !found.isDirectory()) {
      throw new ErrnoException("lookup", Errno.ENOTDIR);
    }
    return found;
  }

  long device() throws ErrnoException {
    Stat found = stat();
    return (found != null ? found : Stat.of(parent().number())).device();
  }

  public String path() throws IOException {
    if (path == null) {
      path = parent == null || isDots() ? names.nameOf(file()) : join(names.nameOf(parent), name);
    }
    return path;
  }

  @Override
  public void close() {
    if (parent != null) {
      parent.close();
    }
    if (pinned != null) {
      pinned.close();
    }
  }

  private static String join(String directory, String name) {
    return directory.equals("/") ? "/" + name : directory + "/" + name;
  }
}
