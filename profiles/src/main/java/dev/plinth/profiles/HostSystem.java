package dev.plinth.profiles;

/** The operating system that this JVM runs on. */
public enum HostSystem {
  LINUX,
  MACOS,
  WINDOWS,
  OTHER;

  public static final String NAME = System.getProperty("os.name");
  public static final HostSystem CURRENT = named(NAME);

  public boolean isCurrent() {
    return this == CURRENT;
  }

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
