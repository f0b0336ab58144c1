package dev.plinth.supervisor.daemon.unix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.bridge.posix.Message;
import java.io.IOException;

/** A client's first message is either refused or read into a sound request. */
public final class ProtocolFuzzer {
  private ProtocolFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    SocketRequest request;
    try (Message message = Message.of(ClientProtocol.INVOKE, input)) {
      request = SocketRequest.parse(message);
    } catch (IOException refused) {
      return;
    }
    assertThat(request.directory().isAbsolute()).isTrue();
    assertThat(request.umask()).isBetween(0, 0777);
    assertThat(request.arguments()).noneMatch(word -> word.contains("\0"));
    assertThat(request.environment().keySet())
        .noneMatch(name -> name.isEmpty() || name.contains("="));
  }
}
