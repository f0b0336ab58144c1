package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.network.proxy.HostPolicy;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks about each host and port once for a call, however many connections wait for it. */
final class HostAnswers implements HostPolicy {
  static final int MAX_HOSTS = 4096;

  /** Long enough for a tool's retries, and short enough for a background job to see a new grant. */
  private static final Duration REFUSAL_LASTS = Duration.ofSeconds(30);

  private final Function<String, @Nullable Denial> pipeline;
  private final Map<Endpoint, CompletableFuture<Optional<Denial>>> answers =
      new ConcurrentHashMap<>();

  HostAnswers(Function<String, @Nullable Denial> pipeline) {
    this.pipeline = pipeline;
  }

  @Override
  public @Nullable Denial judge(Endpoint target, String url) {
    // A tunnel shows no path, so none is judged; that also keeps query tokens out of the ledger.
    return once(
        target, () -> pipeline.apply(url.substring(0, url.indexOf('/', "https://".length()) + 1)));
  }

  /** The earlier answer for the host, or else the one that {@code question} gets. */
  @Nullable Denial once(Endpoint target, Supplier<@Nullable Denial> question) {
    if (answers.size() >= MAX_HOSTS && !answers.containsKey(target)) {
      return NetworkDenials.tooManyHosts(target);
    }
    CompletableFuture<Optional<Denial>> mine = new CompletableFuture<>();
    CompletableFuture<Optional<Denial>> earlier = answers.putIfAbsent(target, mine);
    if (earlier != null) {
      return earlier.join().orElse(null);
    }
    Denial denial = decide(target, question);
    mine.complete(Optional.ofNullable(denial));
    if (denial != null) {
      var unused = Background.after(REFUSAL_LASTS, () -> answers.remove(target));
    }
    return denial;
  }

  private static @Nullable Denial decide(Endpoint target, Supplier<@Nullable Denial> question) {
    try {
      return question.get();
    } catch (RuntimeException e) {
      return NetworkDenials.undecided(target, e);
    }
  }
}
