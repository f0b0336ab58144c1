package dev.plinth.platform.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Result;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A command line to be timed. */
record Entrant(Runner runner, List<String> argv) {
  /** Where in the home the compiled {@code stopwatch.c} is. */
  static final String STOPWATCH = "stopwatch";

  /** What some runs in a row printed, and how long each took. */
  record Laps(String out, List<Double> millis) {}

  /** Fails unless every run succeeds with no word from Plinth. */
  Laps run(int count) {
    Folder folder = runner.folder();
    String stopwatch = folder.environment().get("HOME") + "/" + STOPWATCH;
    Result result =
        folder.exec(Stream.concat(Stream.of(stopwatch, "" + count), argv.stream()).toList());
    assertThat(result.status()).as("%s: %s", argv, result).isZero();
    assertThat(result.err()).as("%s", argv).doesNotContain("plinth: ");
    String times = result.err().substring(result.err().lastIndexOf('\n') + 1);
    return new Laps(
        result.out(), Stream.of(times.split(" ")).map(lap -> Long.parseLong(lap) / 1e6).toList());
  }

  /** The same, with its standard output piped to a command that runs bare. */
  Entrant into(String consumer) {
    Stream<String> shell = Stream.of("bash", "-o", "pipefail", "-c", "\"$@\" | " + consumer, "-");
    return new Entrant(runner, Stream.concat(shell, argv.stream()).toList());
  }

  /**
   * Lets the entrants take turns, each with a batch of runs in a row, and returns their times. The
   * first place rotates, and all must print the same. One that is not installed gets no times.
   */
  static List<List<Double>> race(int rounds, int batch, Entrant... entrants) {
    List<List<Double>> times = new ArrayList<>();
    Stream.of(entrants).forEach(entrant -> times.add(new ArrayList<>()));
    for (int round = 0; round < rounds; round++) {
      Set<String> outputs = new HashSet<>();
      for (int turn = 0; turn < entrants.length; turn++) {
        int next = (round + turn) % entrants.length;
        if (entrants[next].runner().installed()) {
          Laps laps = entrants[next].run(batch);
          outputs.add(laps.out());
          times.get(next).addAll(laps.millis());
        }
      }
      assertThat(outputs).as("the output of %s", entrants[0].argv()).hasSize(1);
    }
    return times;
  }

  /** The median time of each entrant in a {@link #race}. */
  static double[] medians(int rounds, int batch, Entrant... entrants) {
    return race(rounds, batch, entrants).stream().mapToDouble(Entrant::median).toArray();
  }

  static double median(List<Double> values) {
    return values.stream().sorted().skip(values.size() / 2).findFirst().orElse(Double.NaN);
  }
}
