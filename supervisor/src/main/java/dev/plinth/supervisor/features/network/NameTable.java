package dev.plinth.supervisor.features.network;

import dev.plinth.supervisor.features.network.tcp.Loopback;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stand-in addresses of the names that a session's commands have looked up. */
final class NameTable {
  static final int MAX_NAMES = 65_535;

  /** 198.19.0.0, in a block that is reserved for tests and that no real host has. */
  private static final int FIRST_ADDRESS = 0xC6130000;

  private final Map<String, InetAddress> addresses = new HashMap<>();
  private final Map<InetAddress, String> names = new HashMap<>();

  /** Null once the table is full. */
  synchronized @Nullable InetAddress addressOf(String name) {
    if (!addresses.containsKey(name) && addresses.size() < MAX_NAMES) {
      InetAddress address =
          Loopback.address(
              ByteBuffer.allocate(4).putInt(FIRST_ADDRESS + addresses.size() + 1).array());
      addresses.put(name, address);
      names.put(address, name);
    }
    return addresses.get(name);
  }

  synchronized @Nullable String nameOf(InetAddress address) {
    return names.get(address);
  }
}
