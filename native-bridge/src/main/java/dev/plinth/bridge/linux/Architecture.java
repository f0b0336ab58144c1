package dev.plinth.bridge.linux;

/** The processors that there is a syscall table for. */
public enum Architecture {
  X86_64(0xC000003E),
  AARCH64(0xC00000B7);

  private static final String NAME = System.getProperty("os.arch");

  /** Meaningful only where {@link #isSupported}. */
  public static final Architecture CURRENT = NAME.equals("aarch64") ? AARCH64 : X86_64;

  private final int audit;

  Architecture(int audit) {
    this.audit = audit;
  }

  public static boolean isSupported() {
    return NAME.equals("amd64") || NAME.equals("aarch64");
  }

  /** The AUDIT_ARCH value that seccomp reports. */
  public int audit() {
    return audit;
  }
}
