package dev.plinth.bridge.posix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(OS.WINDOWS)
class MessageTest {
  @Test
  void fieldsAndDescriptorsCrossASocket() throws Exception {
    List<Descriptor> sockets = UnixSockets.pair();
    List<Descriptor> pipe = Descriptor.pipe();
    byte[] large = new byte[1 << 20];
    new Random(1).nextBytes(large);
    CompletableFuture<Void> sent =
        CompletableFuture.runAsync(
            () -> {
              try (Descriptor socket = sockets.get(0)) {
                new Message(7)
                    .putNumber(-3)
                    .putBytes(large)
                    .putDescriptor(pipe.get(1).number())
                    .send(socket);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });

    try (Message message = Message.receive(sockets.get(1))) {
      assertThat(message.type()).isEqualTo(7);
      assertThat(message.takeNumber()).isEqualTo(-3);
      assertThat(message.takeBytes()).isEqualTo(large);
      try (Descriptor writer = message.takeDescriptor()) {
        writer.write("through".getBytes(UTF_8));
      }
    }
    sent.get();
    pipe.get(1).close();
    assertThat(pipe.get(0).input()).hasContent("through");
    assertThat(Message.receive(sockets.get(1))).isNull();
    assertThat(UnixSockets.peer(sockets.get(1)).uid()).isEqualTo(Processes.userId());
  }

  @Test
  void aFieldThatRunsPastTheEndIsRefused() {
    byte[] fields = ByteBuffer.allocate(9).order(ByteOrder.nativeOrder()).putLong(5).array();
    assertThatThrownBy(() -> Message.of(1, fields).takeBytes()).hasMessageContaining("malformed");
  }
}
