package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One {@code log stream} for all commands. Its own keeper ends it when the supervisor goes. */
final class DenialLog implements AutoCloseable {
  /** Only the kernel's messages, so that no command can write one. */
  private static final String PREDICATE =
      "processID == 0 AND eventMessage CONTAINS \"" + Violation.TAG_PREFIX + "\"";

  private final Map<String, Consumer<Violation>> listeners = new ConcurrentHashMap<>();
  private final Keeper keeper;

  DenialLog(MacSystem mac) throws IOException {
    keeper = Keeper.spawn(mac.keeper());
    List<Descriptor> pipe = Descriptor.pipe();
    Background.run(() -> follow(pipe.get(0)));
    try (Descriptor out = pipe.get(1)) {
      List<String> argv =
          List.of(mac.log(), "stream", "--style", "ndjson", "--predicate", PREDICATE);
      Stdio stdio = new Stdio(out.number(), out.number(), out.number(), Stdio.NO_TERMINAL);
      MacMinder.start(keeper, new Command(argv, Map.of(), Path.of("/"), 0077, stdio), 0, () -> {});
    } catch (IOException e) {
      keeper.close();
      throw e;
    }
  }

  void listen(String tag, Consumer<Violation> listener) {
    listeners.put(tag, listener);
  }

  void forget(String tag) {
    listeners.remove(tag);
  }

  @Override
  public void close() {
    keeper.close();
  }

  private void follow(Descriptor stream) {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(stream.input(), StandardCharsets.UTF_8))) {
      for (String line; (line = lines.readLine()) != null; ) {
        if (line.startsWith("{")) {
          Violation.parse(line).ifPresent(this::deliver);
        }
      }
    } catch (IOException e) {
      // Refusals still hold. They are only no longer explained.
    }
  }

  private void deliver(Violation violation) {
    listeners.getOrDefault(violation.tag(), late -> {}).accept(violation);
  }
}
