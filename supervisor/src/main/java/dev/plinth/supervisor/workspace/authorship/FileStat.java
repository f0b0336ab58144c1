package dev.plinth.supervisor.workspace.authorship;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.plinth.profiles.OsText;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one stat of a name shows, without following a last link. Times are in nanoseconds.
 *
 * @param mode type and permissions, as in {@code st_mode}
 */
public record FileStat(
    int mode, long device, long inode, int links, long size, long modified, long changed) {
  private static final int TYPE = 0170000;
  private static final int FILE = 0100000;
  private static final int LINK = 0120000;
  private static final int DIRECTORY = 0040000;
  private static final boolean UNIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

  /** Stands for a file that is there and cannot be looked at. */
  public static final FileStat UNSEEN = new FileStat(FILE, 0, 0, 0, 0, 0, 0);

  /** Null if nothing is there. */
  public static @Nullable FileStat read(Path path) throws IOException {
    try {
      return UNIX ? unix(path) : portable(path);
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  /** Null if nothing is there, or nothing can be seen. */
  public static @Nullable FileStat of(String path) {
    try {
      return read(OsText.path(path));
    } catch (IOException e) {
      return null;
    }
  }

  public static FileStat readFrom(DataInput in) throws IOException {
    return new FileStat(
        in.readInt(),
        in.readLong(),
        in.readLong(),
        in.readInt(),
        in.readLong(),
        in.readLong(),
        in.readLong());
  }

  /** As journals and shadows store it. */
  public void writeTo(DataOutput out) throws IOException {
    out.writeInt(mode);
    out.writeLong(device);
    out.writeLong(inode);
    out.writeInt(links);
    out.writeLong(size);
    out.writeLong(modified);
    out.writeLong(changed);
  }

  public boolean isFile() {
    return (mode & TYPE) == FILE;
  }

  public boolean isLink() {
    return (mode & TYPE) == LINK;
  }

  public boolean isDirectory() {
    return isDirectory(mode);
  }

  public static boolean isDirectory(int mode) {
    return (mode & TYPE) == DIRECTORY;
  }

  /** False for directories, sockets, pipes and devices. */
  public boolean hasContent() {
    return isFile() || isLink();
  }

  public boolean hasTypeOf(int otherMode) {
    return (mode & TYPE) == (otherMode & TYPE);
  }

  public int permissions() {
    return mode & ~TYPE;
  }

  /** Stays the same across a rename or a change of mode, and not across an edit. */
  public long version() {
    long mixer = 0x9E3779B97F4A7C15L;
    return hasContent() ? (inode * mixer + size) * mixer + modified : inode;
  }

  /**
   * The change time, which shows an edit whose author put the old time back. Zero where it proves
   * nothing, since it also moves when another name of the file comes or goes.
   */
  public long editTime() {
    return hasContent() && links == 1 ? changed : 0;
  }

  private static FileStat unix(Path path) throws IOException {
    Map<String, Object> seen =
        Files.readAttributes(
            path, "unix:mode,dev,ino,nlink,size,lastModifiedTime,ctime", NOFOLLOW_LINKS);
    return new FileStat(
        (int) number(seen.get("mode")),
        number(seen.get("dev")),
        number(seen.get("ino")),
        (int) number(seen.get("nlink")),
        number(seen.get("size")),
        number(seen.get("lastModifiedTime")),
        number(seen.get("ctime")));
  }

  private static FileStat portable(Path path) throws IOException {
    BasicFileAttributes seen =
        Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    // A junction is "other", and must not be entered.
    int type =
        seen.isSymbolicLink() || seen.isOther() ? LINK : seen.isDirectory() ? DIRECTORY : FILE;
    long modified = number(seen.lastModifiedTime());
    return new FileStat(type, 0, 0, 1, seen.size(), modified, modified);
  }

  private static long number(@Nullable Object value) {
    return value instanceof FileTime time
        ? time.to(TimeUnit.NANOSECONDS)
        : ((Number) Objects.requireNonNull(value)).longValue();
  }
}
