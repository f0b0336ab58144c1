package dev.plinth.platform.bench;

import dev.plinth.platform.agents.real.RealAgent;
import dev.plinth.platform.support.Home;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Prints what Plinth costs, beside bare runs and the other sandboxes that are installed. */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] arguments) {
    List<String> wanted = new ArrayList<>(List.of(arguments));
    boolean quick = wanted.remove("--quick");
    Map<String, Consumer<Bench>> rows = rows();
    if (!rows.keySet().containsAll(wanted)) {
      System.err.println("usage: benchmark [--no-build] [--quick] [ROW...]");
      System.err.println("rows: " + String.join(" ", rows.keySet()));
      System.exit(2);
    }
    if (!wanted.isEmpty()) {
      rows.keySet().retainAll(wanted);
    }
    Home home = new Home();
    // A hook, so that Ctrl-C leaves no supervisor and no 300,000 files either.
    Runtime.getRuntime().addShutdownHook(new Thread(home::close));
    Bench bench = new Bench(home, quick);
    System.out.println(bench.conditions() + "\n");
    Table.head();
    boolean failed = false;
    for (Map.Entry<String, Consumer<Bench>> row : rows.entrySet()) {
      try {
        row.getValue().accept(bench);
      } catch (AssertionError | UncheckedIOException failure) {
        Table.failure(row.getKey());
        System.err.println(row.getKey() + ": " + failure.getMessage());
        failed = true;
      }
    }
    System.exit(failed ? 1 : 0);
  }

  /** In running order. The cold row ends the supervisor, so it comes before any warming. */
  private static Map<String, Consumer<Bench>> rows() {
    Map<String, Consumer<Bench>> rows = new LinkedHashMap<>();
    rows.put("cold", StartRows::cold);
    rows.put("warm", StartRows::warm);
    rows.put("script", AgentScript::measure);
    rows.put("commit", StartRows::commit);
    rows.put("tree", StartRows::largeTree);
    rows.put("search", WorkRows::search);
    rows.put("cc", WorkRows::compile);
    rows.put("maven", WorkRows::maven);
    rows.put("pipe", WorkRows::pipe);
    rows.put("untar", WorkRows::untar);
    rows.put("npm", WorkRows::npm);
    rows.put("checkout", WorkRows::checkout);
    rows.put("proxy", ProxyRows::measure);
    // Last of those that measure memory, since its peak would hide theirs.
    rows.put("shadow", WorkRows::shadow);
    rows.put("decision", DecisionRow::measure);
    for (RealAgent agent : RealAgent.values()) {
      rows.put(agent.label(), bench -> AgentRows.measure(bench, agent));
    }
    return rows;
  }
}
