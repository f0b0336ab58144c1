package dev.plinth.supervisor.agents.mcp;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.agents.stdio.Params;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.network.proxy.AddressRules;
import dev.plinth.supervisor.features.network.proxy.Dialer;
import dev.plinth.supervisor.features.network.proxy.Fetcher;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code fetch} tool. */
record WebTool(Session session) {
  private static final int MAX_BYTES = 40_000;
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  ToolReply fetch(Caller caller, Params params) {
    String url = params.word("url");
    ToolReply reply = new ToolReply();
    return reply.report(session.fetch(caller, url, judge -> get(url, caller, judge, reply)));
  }

  private void get(
      String url, Caller caller, Function<String, @Nullable Denial> redirects, ToolReply reply) {
    // The session has judged the first address already.
    AtomicBoolean first = new AtomicBoolean(true);
    Dialer dialer =
        new Dialer(
            AddressRules.of(session.profile().hosts()),
            (target, next) -> first.getAndSet(false) ? null : redirects.apply(next),
            caller.environment(),
            denial -> {});
    try {
      Fetcher.Page page = new Fetcher(dialer, MAX_BYTES, TIMEOUT).get(url);
      boolean binary = page.text().indexOf('\0') >= 0;
      String type = ToolReply.prefix(page.contentType(), 200);
      reply
          .put("url", ToolReply.prefix(page.url(), 2000))
          .put("http_status", page.status())
          .put("content_type", type)
          .put("truncated", page.truncated())
          .say("[HTTP " + page.status() + " " + SafeText.line(type) + "]")
          .text("content", binary ? "" : page.text())
          .say(page.truncated() ? "[cut at " + MAX_BYTES + " bytes]" : "");
      if (binary || page.status() >= 400) {
        reply.fail(
            binary
                ? "the body is not text. Download it with a command."
                : "the server answered with an error.");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
