package dev.plinth.profiles;


/** The operating system that this JVM runs on. */
public enum HostSystem {
  LINUX,
  MACOS,
  WINDOWS,
  OTHER;

  public static final HostSystem CURRENT = named(System.getProperty("os.name"));

  private static HostSystem named(String name) {
    if (name.equals("Linux")) {
      return LINUX;
    }
    if (name.startsWith("Mac")) {
      return MACOS;
    }
    return name.startsWith("Windows") ? WINDOWS : OTHER;
  }
}
