package dev.plinth.supervisor.features.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MeterTest {
  @Test
  void measuresALiveProcessAndPassesOverOneThatIsGone() {
    Limits tiny = new Limits(1 << 20, 0, 0);
    for (Meter meter : List.of(Meter.ofProcesses(tiny), new OshiMeter(tiny))) {
      Meter.Reading reading =
          meter.read(List.of(ProcessHandle.current().pid(), (long) Integer.MAX_VALUE - 3));
      assertThat(reading.usage().cpuTime()).isPositive();
      assertThat(reading.usage().peakMemoryBytes()).isBetween(8L << 20, 8L << 30);
      assertThat(reading.breach()).isEqualTo(tiny.memory());
    }
  }
}
