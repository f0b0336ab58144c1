package dev.plinth.platform.bench;

import dev.plinth.platform.bench.Table.Figure;
import dev.plinth.platform.support.Folder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * 200 commands of the kind that an agent sends, one call each, and the memory they leave in use.
 */
final class AgentScript {
  private static final String SETUP =
      """
      mkdir src lib
      for n in $(seq 10); do echo "int f$n(void) { return 0; }" > src/f$n.c; done
      echo 'int f1(void); int main(void) { return f1() != 1; }' > src/main.c
      printf 'app: $(patsubst %%.c,%%.o,$(wildcard src/*.c))\\n\\t$(CC) -o $@ $^\\n' > Makefile
      printf 'app\\n*.o\\nnode_modules\\n' > .gitignore
      echo '{"name":"lib","version":"1.0.0"}' > lib/package.json
      tar -czf lib.tgz lib
      echo '{"name":"app"}' > package.json
      git add .; git commit -qm sources
      """;

  private static final String INSTALL =
      "npm install --offline --silent --no-audit --no-update-notifier --cache node_modules/.cache"
          + " ./lib.tgz && ls node_modules";

  /** One pass of reading, editing and building. {@code #} stands for the pass's number. */
  static final List<String> PASS =
      List.of(
          "ls src",
          "git status --short",
          "cat Makefile",
          "grep -rn 'f#(' src --include='*.c'",
          "sed -n 1,40p src/f#.c",
          "find . -name '*.c' -not -path './.git/*' | sort | head -20",
          "wc -l src/*.c",
          "git log --format=%s -5",
          "sed -i 's/return 0/return #/' src/f#.c",
          "cat > src/f#.h <<'END'\nint f#(void);\nEND",
          "head -5 src/f#.h",
          "make -s",
          "./app && echo passed",
          "git diff --stat",
          "mkdir -p notes && echo 'changed f#' >> notes/log.md",
          "cp src/f#.c scratch.c && mv scratch.c scratch.txt",
          "rm scratch.txt",
          "tail -n 3 notes/log.md",
          "git diff src/f#.c",
          "test -f app && echo built");

  private AgentScript() {}

  static void measure(Bench bench) {
    List<Runner> runners =
        List.of(
            Runner.inSession(project(bench)),
            Runner.codex(project(bench)),
            Runner.bare(project(bench)));
    List<String> commands = new ArrayList<>();
    for (int pass = 1; pass <= bench.scaled(10); pass++) {
      for (String command : PASS) {
        commands.add(command.replace("#", "" + pass));
      }
    }
    commands.set(commands.size() - 1, INSTALL);
    double[] totals = new double[runners.size()];
    for (String command : commands) {
      Entrant[] entrants = runners.stream().map(way -> way.script(command)).toArray(Entrant[]::new);
      double[] times = Entrant.medians(1, 1, entrants);
      Arrays.setAll(totals, runner -> totals[runner] + times[runner]);
    }
    String work = commands.size() + " agent commands";
    Table.ratio(work, totals[0], new Figure("Codex", totals[1]), 1.0 / 3);
    Table.aside(work, totals[0], new Figure("bare", totals[2]));
    Table.memory(
        "The supervisor's resident memory after them", bench.supervisorMemory("VmRSS"), 150);
  }

  private static Folder project(Bench bench) {
    Folder project = bench.warmProject();
    project.bare(SETUP);
    return project;
  }
}
