package dev.plinth.supervisor.features.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Background;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HostAnswersTest {
  @Test
  void parallelConnectionsShareOnePrompt() {
    List<String> asked = new CopyOnWriteArrayList<>();
    CompletableFuture<Denial> person = new CompletableFuture<>();
    HostAnswers answers =
        new HostAnswers(
            url -> {
              asked.add(url);
              return url.contains("slow") ? person.join() : null;
            });
    Endpoint slow = new Endpoint("slow.test", 80);
    List<CompletableFuture<Denial>> waiting =
        IntStream.range(0, 8)
            .mapToObj(
                n ->
                    CompletableFuture.supplyAsync(
                        () -> answers.judge(slow, "http://slow.test/?token=" + n), Background::run))
            .toList();

    assertThat(answers.judge(new Endpoint("a", 80), "http://a/b")).isNull();
    assertThat(waiting).noneMatch(CompletableFuture::isDone);
    Denial no = NetworkDenials.direct(slow);
    person.complete(no);

    assertThat(waiting).allMatch(connection -> no.equals(connection.join()));
    assertThat(asked).containsExactlyInAnyOrder("http://slow.test/", "http://a/");
  }

  @Test
  void aFailureToDecideRefuses() {
    HostAnswers answers =
        new HostAnswers(
            url -> {
              throw new PlinthException("the ledger is full");
            });
    assertThat(answers.judge(new Endpoint("a.test", 443), "https://a.test/").reason())
        .contains("the ledger is full");
  }
}
