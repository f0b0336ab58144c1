package dev.plinth.supervisor.base.windows;

/** What a spelling of a path stands for. */
public sealed interface WindowsLocation {
  /** The path as people should see it. */
  String path();

  /** A path on a drive, such as {@code C:\Users}. */
  record Local(String path) implements WindowsLocation {}

  /** A UNC path. Merely looking at it would send the person's credentials to that host. */
  record Remote(String path) implements WindowsLocation {}

  /** One of the DOS devices, such as {@code NUL}, in upper case. */
  record Device(String path) implements WindowsLocation {}

  /**
   * A spelling that could stand for any file: a raw device, another drive's current folder, a name
   * that programs disagree about, or a link that cannot be read.
   */
  record Unknown(String path) implements WindowsLocation {}
}
