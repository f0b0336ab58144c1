package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Tool;
import dev.plinth.supervisor.features.network.proxy.ProxyDenied;
import dev.plinth.supervisor.pipeline.Call;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A call of the {@code fetch} tool. The session judges each address, and the caller fetches. */
final class FetchCall extends ActiveCall {
  private final Consumer<Function<String, @Nullable Denial>> fetcher;
  private volatile Outcome outcome = new Outcome.Exited(0);

  FetchCall(
      Session session,
      Caller caller,
      String url,
      Consumer<Function<String, @Nullable Denial>> fetcher) {
    super(session, caller, Tool.FETCH, url, session.modeControl().modeFor(null), null);
    this.fetcher = fetcher;
  }

  @Override
  Outcome work() {
    Outcome refusal = admit(Call.fetch(subject(), directory()), question -> question);
    if (refusal != null) {
      return refusal;
    }
    markStarted();
    try {
      fetcher.accept(this::judgeRedirect);
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof ProxyDenied refused) {
        // A name can pass and its address be refused.
        return outcome instanceof Outcome.Refused ? outcome : refuse(refused.denial());
      }
      hint("cannot fetch %s (%s).".formatted(subject(), e.getMessage()));
      return new Outcome.Exited(1);
    }
    return outcome;
  }

  private @Nullable Denial judgeRedirect(String url) {
    Call next = Call.fetch(url, directory());
    Denial denial = settle(next, decide(next), question -> question, () -> {});
    if (denial != null) {
      outcome = refuse(denial);
    }
    return denial;
  }
}
