package dev.plinth.bridge.windows;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.WString;
import com.sun.jna.platform.win32.KnownFolders;
import com.sun.jna.platform.win32.Shell32Util;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What names stand for. No call here follows a link in the last place, or asks another machine. */
public final class FileNames {
  /** Keeps Windows from rewriting a path, and lifts its limit of 260 characters. */
  private static final String VERBATIM = "\\\\?\\";

  // WIN32_FIND_DATAW.
  private static final int FIND_DATA_SIZE = 592;
  private static final int FIND_DATA_TAG = 36;
  private static final int FIND_DATA_NAME = 44;

  private static final int FILE_ATTRIBUTE_REPARSE_POINT = 0x400;
  private static final int NAME_SURROGATE = 0x20000000;
  private static final int IO_REPARSE_TAG_MOUNT_POINT = 0xA0000003;
  private static final int IO_REPARSE_TAG_SYMLINK = 0xA000000C;
  private static final int FSCTL_GET_REPARSE_POINT = 0x900A8;
  private static final int OPEN_REPARSE_POINT_OR_DIRECTORY = 0x2200000;
  private static final int DRIVE_LENGTH = 2;

  private FileNames() {}

  /**
   * A directory entry.
   *
   * @param name the long name, in its stored case
   * @param link whether it stands for another path
   */
  public record Entry(String name, boolean link) {}

  /** The entry at a drive path without wildcards, or null if there is none. */
  public static @Nullable Entry find(String path) {
    try (Memory data = new Memory(FIND_DATA_SIZE)) {
      data.clear();
      long search = Kernel32.FindFirstFileW(new WString(VERBATIM + path), data);
      if (search == Kernel32.INVALID_HANDLE_VALUE) {
        WindowsException.check(
            WindowsException.lastWas(WindowsException.ERROR_FILE_NOT_FOUND)
                || WindowsException.lastWas(WindowsException.ERROR_PATH_NOT_FOUND)
                || WindowsException.lastWas(WindowsException.ERROR_DIRECTORY),
            "FindFirstFile");
        return null;
      }
      Kernel32.FindClose(search);
      // Cloud files are reparse points too, but stand for themselves. No tag leaves it in doubt.
      int tag = data.getInt(FIND_DATA_TAG);
      boolean link =
          (data.getInt(0) & FILE_ATTRIBUTE_REPARSE_POINT) != 0
              && (tag == 0 || (tag & NAME_SURROGATE) != 0);
      return new Entry(data.getWideString(FIND_DATA_NAME), link);
    }
  }

  /** The stored target of a junction or symbolic link. Null for any other kind of link. */
  public static @Nullable String readLink(String path) {
    try (Handle link = Handle.open(VERBATIM + path, 0, OPEN_REPARSE_POINT_OR_DIRECTORY);
        Memory data = new Memory(16 * 1024)) {
      WindowsException.check(
          Kernel32.DeviceIoControl(
              link.value(), FSCTL_GET_REPARSE_POINT, 0, 0, data, (int) data.size(), new int[1], 0),
          "DeviceIoControl");
      int tag = data.getInt(0);
      if (tag != IO_REPARSE_TAG_MOUNT_POINT && tag != IO_REPARSE_TAG_SYMLINK) {
        return null;
      }
      // REPARSE_DATA_BUFFER: the substitute name's offset and length in bytes, then the names.
      int start = (tag == IO_REPARSE_TAG_SYMLINK ? 20 : 16) + Short.toUnsignedInt(data.getShort(8));
      return new String(data.getCharArray(start, Short.toUnsignedInt(data.getShort(10)) / 2));
    }
  }

  /** Every name of the file at an existing drive path. */
  public static List<String> hardLinks(String path) {
    // BY_HANDLE_FILE_INFORMATION, whose field 10 counts the names.
    int[] information = new int[13];
    try (Handle file = Handle.open(VERBATIM + path, 0, OPEN_REPARSE_POINT_OR_DIRECTORY)) {
      WindowsException.check(
          Kernel32.GetFileInformationByHandle(file.value(), information),
          "GetFileInformationByHandle");
    }
    if (information[10] <= 1) {
      return List.of(path);
    }
    char[] name = new char[Kernel32.MAX_TEXT];
    long search =
        LinkCalls.FindFirstFileNameW(
            new WString(VERBATIM + path), 0, new int[] {name.length}, name);
    WindowsException.check(search != Kernel32.INVALID_HANDLE_VALUE, "FindFirstFileName");
    try {
      List<String> names = new ArrayList<>();
      do {
        names.add(path.substring(0, DRIVE_LENGTH) + Native.toString(name));
      } while (LinkCalls.FindNextFileNameW(search, new int[] {name.length}, name));
      WindowsException.check(
          WindowsException.lastWas(WindowsException.ERROR_HANDLE_EOF), "FindNextFileName");
      return names;
    } finally {
      Kernel32.FindClose(search);
    }
  }

  /** The NT path that a drive such as {@code C:} stands for, or null if there is no such drive. */
  public static @Nullable String driveTarget(String drive) {
    char[] target = new char[Kernel32.MAX_TEXT];
    return Kernel32.QueryDosDeviceW(new WString(drive), target, target.length) == 0
        ? null
        : Native.toString(target);
  }

  /** The person's Documents folder, wherever it has been moved to. */
  public static String documents() {
    return Shell32Util.getKnownFolderPath(KnownFolders.FOLDERID_Documents);
  }

  /** Where the volume with this name ({@code Volume{GUID}}) is first mounted, or null. */
  public static @Nullable String mountPoint(String volume) {
    char[] names = new char[Kernel32.MAX_TEXT];
    boolean mounted =
        Kernel32.GetVolumePathNamesForVolumeNameW(
            new WString(VERBATIM + volume + "\\"), names, names.length, new int[1]);
    return mounted && names[0] != 0 ? Native.toString(names) : null;
  }

  /** Bound only when needed, since Wine lacks them. */
  private static final class LinkCalls {
    static {
      Native.register("kernel32");
    }

    static native long FindFirstFileNameW(WString name, int flags, int[] length, char[] link);

    static native boolean FindNextFileNameW(long search, int[] length, char[] link);
  }
}
