package dev.plinth.supervisor.daemon.unix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.bridge.posix.Message;
import dev.plinth.profiles.OsText;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ServerTest {
  @Test
  void clientsPastTheLimitAreTurnedAwayUntilOneLeaves() {
    Lifetime lifetime = new Lifetime(() -> true);
    for (int i = 0; i < Lifetime.MAX_CLIENTS; i++) {
      assertThat(lifetime.admit()).isEqualTo(Lifetime.Admission.ADMITTED);
    }
    assertThat(lifetime.admit()).isEqualTo(Lifetime.Admission.FULL);
    lifetime.release();
    assertThat(lifetime.admit()).isEqualTo(Lifetime.Admission.ADMITTED);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aGrandchildIsADescendantAndTheParentIsNot() throws IOException {
    Process child = new ProcessBuilder("sh", "-c", "exec 3<&0; cat <&3 & echo $!; wait").start();
    try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
      assertThat(Server.isDescendant(Integer.parseInt(output.readLine()))).isTrue();
      assertThat(Server.isDescendant((int) ProcessHandle.current().parent().orElseThrow().pid()))
          .isFalse();
    } finally {
      child.getOutputStream().close();
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aDamagedRequestIsRefusedOrReadButNeverCrashes() throws IOException {
    ByteBuffer fields = ByteBuffer.allocate(200).order(ByteOrder.nativeOrder());
    putText(fields.putLong(1), "run");
    putText(fields.putLong(1), "A=b=c");
    putText(fields, "/w");
    putText(fields.putLong(022).putLong(0).putLong(1).putLong(2), "");
    byte[] valid = Arrays.copyOf(fields.array(), fields.position());
    assertThat(SocketRequest.parse(Message.of(ClientProtocol.INVOKE, valid)).environment())
        .isEqualTo(Map.of("A", "b=c"));

    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] damaged = Arrays.copyOf(valid, valid.length - random.nextInt(2));
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      try {
        assertThat(SocketRequest.parse(Message.of(ClientProtocol.INVOKE, damaged)).directory())
            .isAbsolute();
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  private static void putText(ByteBuffer fields, String text) {
    fields.putLong(text.length()).put(OsText.encode(text)).put((byte) 0);
  }
}
