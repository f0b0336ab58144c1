package dev.plinth.bridge.posix;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Platform;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import jnr.constants.Constant;
import jnr.constants.platform.darwin.AddressFamily;
import jnr.constants.platform.darwin.OpenFlags;
import jnr.constants.platform.darwin.Signal;
import jnr.constants.platform.darwin.Sock;
import jnr.constants.platform.darwin.SocketLevel;
import jnr.constants.platform.darwin.SocketMessage;
import jnr.constants.platform.darwin.SocketOption;
import jnr.ffi.StructLayout;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * The numbers that this package would use on a Mac, against those that jnr has from its headers.
 */
@DisabledOnOs(OS.WINDOWS)
class DarwinNumbersTest {
  private static final Map<String, Integer> OURS = new HashMap<>();

  @BeforeAll
  static void loadAsOnAMac() throws Exception {
    URL[] code =
        Stream.of(Errno.class, Platform.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    String system = System.setProperty("os.name", "Mac OS X");
    try (URLClassLoader mac = new URLClassLoader(code, null)) {
      for (Class<?> type :
          new Class<?>[] {
            Errno.class, Packets.class, PinnedDirectory.class, Processes.class, UnixSockets.class
          }) {
        for (Field field : mac.loadClass(type.getName()).getDeclaredFields()) {
          if (field.getType() == int.class && Modifier.isStatic(field.getModifiers())) {
            field.setAccessible(true);
            OURS.put(field.getName(), field.getInt(null));
          }
        }
      }
    } finally {
      System.setProperty("os.name", system);
    }
  }

  @Test
  void constantsAgree() {
    Map<String, Integer> theirs = new HashMap<>();
    Stream.<Constant[]>of(
            jnr.constants.platform.darwin.Errno.values(),
            AddressFamily.values(),
            OpenFlags.values(),
            Signal.values(),
            Sock.values(),
            SocketLevel.values(),
            SocketMessage.values(),
            SocketOption.values())
        .flatMap(Stream::of)
        .filter(constant -> OURS.containsKey(constant.name()))
        .forEach(constant -> theirs.put(constant.name(), constant.intValue()));

    assertThat(theirs).containsKeys("ELOOP", "O_NOFOLLOW", "SOL_SOCKET", "MSG_CTRUNC");
    assertThat(OURS).containsAllEntriesOf(theirs);
  }

  @Test
  void messageLayoutsAgree() throws ReflectiveOperationException {
    StructLayout header = layout("jnr.posix.MacOSMsgHdr");
    for (String name : new String[] {"IOV", "IOVLEN", "CONTROL", "CONTROLLEN", "FLAGS"}) {
      Field member = header.getClass().getField("msg_" + name.toLowerCase(Locale.ROOT));
      Object place = member.get(header);
      Method offset = place.getClass().getMethod("offset");
      offset.setAccessible(true);
      assertThat(OURS).containsEntry("MSG_" + name, ((Number) offset.invoke(place)).intValue());
    }
    assertThat(OURS).containsEntry("CMSG_HEAD", layout("jnr.posix.MacOSCmsgHdr").size());
  }

  private static StructLayout layout(String type) throws ReflectiveOperationException {
    Field layout = Class.forName(type).getDeclaredField("layout");
    layout.setAccessible(true);
    return (StructLayout) layout.get(null);
  }
}
