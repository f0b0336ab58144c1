package dev.plinth.bridge.windows;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.WString;

/**
 * Who a process acts as. An elevated process has the same user and a higher integrity level.
 *
 * @param user a SID
 * @param integrity a SID
 */
public record Identity(String user, String integrity) {
  private static final int TOKEN_QUERY = 8;
  private static final int TOKEN_USER = 1;
  private static final int TOKEN_INTEGRITY_LEVEL = 25;

  public static Identity current() {
    return ofHandle(Kernel32.CURRENT_PROCESS);
  }

  static Identity ofHandle(long process) {
    long[] opened = new long[1];
    WindowsException.check(
        Advapi32.OpenProcessToken(process, TOKEN_QUERY, opened), "OpenProcessToken");
    try (Handle token = Handle.from(opened[0], "OpenProcessToken")) {
      return new Identity(sid(token, TOKEN_USER), sid(token, TOKEN_INTEGRITY_LEVEL));
    }
  }

  /** SECURITY_ATTRIBUTES that admit this user alone. They last as long as the process. */
  Memory ownerOnly() {
    long[] descriptor = new long[1];
    WindowsException.check(
        Advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            new WString("D:P(A;;GA;;;" + user + ")"), 1, descriptor, 0),
        "ConvertStringSecurityDescriptorToSecurityDescriptor");
    Memory attributes = new Memory(24);
    attributes.clear();
    attributes.setInt(0, (int) attributes.size());
    attributes.setLong(8, descriptor[0]);
    return attributes;
  }

  private static String sid(Handle token, int kind) {
    try (Memory information = new Memory(256)) {
      WindowsException.check(
          Advapi32.GetTokenInformation(
              token.value(), kind, information, (int) information.size(), new int[1]),
          "GetTokenInformation");
      long[] text = new long[1];
      WindowsException.check(
          Advapi32.ConvertSidToStringSidW(information.getLong(0), text), "ConvertSidToStringSid");
      String sid = new Pointer(text[0]).getWideString(0);
      Kernel32.LocalFree(text[0]);
      return sid;
    }
  }

  private static final class Advapi32 {
    static {
      Native.register("advapi32");
    }

    static native boolean OpenProcessToken(long process, int access, long[] token);

    static native boolean GetTokenInformation(
        long token, int kind, Pointer information, int size, int[] length);

    static native boolean ConvertSidToStringSidW(long sid, long[] text);

    static native boolean ConvertStringSecurityDescriptorToSecurityDescriptorW(
        WString text, int revision, long[] descriptor, long size);
  }
}
