package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.features.network.proxy.ProxyDenied;
import dev.plinth.supervisor.pipeline.Call;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code fetch} tool. The session judges each address, and the caller fetches. */
record FetchTool(String address, Consumer<Function<String, @Nullable Denial>> fetcher)
    implements CallRunner.Work {
  @Override
  public Outcome run(Admission admission, CallState state) {
    Call call = Call.fetch(address, state.info.caller().directory());
    admission.admit(call, admission.decide(call));
    state.markStarted(null);
    AtomicReference<@Nullable Outcome> refusal = new AtomicReference<>();
    try {
      fetcher.accept(
          url -> {
            Denial denial = admission.judgeRedirect(url);
            if (denial != null) {
              refusal.set(state.log.refuse(denial));
            }
            return denial;
          });
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof ProxyDenied refused) {
        // A name can pass and its address be refused.
        return Objects.requireNonNullElseGet(
            refusal.get(), () -> state.log.refuse(refused.denial()));
      }
      state.log.hint("cannot fetch %s (%s).".formatted(address, e.getMessage()));
      return new Outcome.Exited(1);
    }
    return Objects.requireNonNullElse(refusal.get(), new Outcome.Exited(0));
  }
}
