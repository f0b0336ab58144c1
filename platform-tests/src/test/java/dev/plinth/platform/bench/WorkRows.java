package dev.plinth.platform.bench;

import dev.plinth.platform.bench.Table.Figure;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import java.util.stream.Stream;

/** Longer work in an open session, beside the same work bare in a twin folder. */
final class WorkRows {
  private static final double UNNOTICED = 1.05;

  private WorkRows() {}

  static void search(Bench bench) {
    Folder tree = bench.largeTree();
    String script = "set -o pipefail; grep -rl needle . | wc -l";
    double[] times =
        Entrant.medians(
            bench.scaled(11),
            1,
            Runner.inSession(tree).script(script),
            Runner.bare(tree).script(script));
    Table.ratio("A search of the large tree", times[0], new Figure("bare", times[1]), UNNOTICED);
  }

  /** Nothing in the large tree is committed, so the shadow must hold every file. */
  static void shadow(Bench bench) {
    Folder tree = bench.largeTree();
    String mounts = bench.home().profile("[linux]\ntier = 'mounts'");
    Runner session = Runner.inSession(tree, "--profile", mounts);
    Entrant write = session.of("touch", "written");
    double first = Entrant.median(write.run(1).millis());
    double[] times =
        Entrant.medians(bench.scaled(5), 1, write, Runner.bare(tree).script("find . -size +1G"));
    Figure walk = new Figure("a bare `find -size`", times[1]);
    Table.aside("`touch` in the large tree, `mounts` tier, the first time", first, walk);
    Table.aside("`touch` in the large tree, `mounts` tier", times[0], walk);
    Table.size(
        "The shadow of that tree on disk", kibibytesIn(bench.home().folder().in(".plinth/undo")));
    Table.size("That tree itself", kibibytesIn(tree));
    Table.size("The supervisor's peak memory with that shadow", bench.supervisorMemory("VmHWM"));
  }

  private static long kibibytesIn(Folder folder) {
    return Long.parseLong(folder.bare("du -sk . | cut -f1").strip());
  }

  static void compile(Bench bench) {
    String setup =
        """
        for n in $(seq 30); do
          printf '#include <%s.h>\\n' stdio stdlib string > f$n.c
          for m in $(seq 10); do
            echo "int f${n}_$m(const char *s) { int h = $m; while (*s) h = h * $n + *s++ % 7; return h; }"
          done >> f$n.c
        done
        echo 'int f1_1(const char *); int main(void) { return f1_1("") - 1; }' > main.c
        printf 'CFLAGS = -O2\\nmain: $(patsubst %%.c,%%.o,$(wildcard *.c))\\n' > Makefile
        """;
    compare(bench, "A C build", 7, setup, "make -s -j2 && ./main && rm main *.o", UNNOTICED);
  }

  static void maven(Bench bench) {
    String setup =
        "from='%s'; cp \"$from/pom.xml\" .; mkdir -p profiles ~/.m2/repository;"
                .formatted(Home.CHECKOUT)
            + " cp -R \"$from/profiles/pom.xml\" \"$from/profiles/src\" profiles";
    String build =
        "set -o pipefail; mvn -B -o -Dquick -Dmaven.repo.local='%s' -f profiles/pom.xml package"
                .formatted(mavenRepository())
            + " | grep -E 'Tests run:.*Skipped: [0-9]+$' && rm -r profiles/target";
    compare(bench, "A Maven build with tests", 7, setup, build, UNNOTICED);
  }

  static void pipe(Bench bench) {
    Folder project = bench.warmProject();
    String[] gigabyte = {"head", "-c", "1000000000", "/dev/zero"};
    double[] times =
        Entrant.medians(
            bench.scaled(21),
            1,
            Runner.inSession(project).of(gigabyte).into("wc -c"),
            Runner.bare(project).of(gigabyte).into("wc -c"));
    Table.ratio("1 GB through a pipe", times[0], new Figure("bare", times[1]), UNNOTICED);
  }

  static void untar(Bench bench) {
    Folder source = bench.home().folder().in("archive");
    for (int file = 0; file < 10_000; file++) {
      source.write("files/d" + file / 100 + "/" + file + ".txt", "line\n".repeat(file % 200));
    }
    source.bare("tar -cf ../files.tar files; rm -r files");
    String script = "tar -xf ~/files.tar && test -s files/d99/9999.txt && rm -r files";
    compareWithPeers(bench, "Untar and remove 10,000 files", "", script, 2.8);
    emptyTraps(bench);
  }

  static void npm(Bench bench) {
    Folder source = bench.home().folder().in("packages");
    for (int number = 0; number < bench.scaled(220); number++) {
      String folder = "p" + number + "/package/";
      source.write(folder + "package.json", "{\"name\":\"p" + number + "\",\"version\":\"1.0.0\"}");
      for (int file = 1; file < 100; file++) {
        source.write(folder + "d" + file / 10 + "/" + file + ".js", "// line\n".repeat(file * 5));
      }
    }
    source.bare("for p in *; do tar -C $p -czf $p.tgz package; rm -r $p; done");
    String options = " --offline --silent --no-audit --no-update-notifier --cache .cache";
    String setup =
        "cp -R ~/packages .; echo {} > package.json; npm install --package-lock-only ./packages/*"
            + options;
    String script =
        "npm ci" + options + " && test -s node_modules/p0/d9/99.js && rm -r node_modules";
    compareWithPeers(bench, "`npm ci` of 22,000 files, and their removal", setup, script, 1.2);
  }

  static void checkout(Bench bench) {
    String setup =
        """
        git switch -qc many
        for d in $(seq %d); do mkdir d$d; for f in $(seq 100); do echo $d $f > d$d/$f; done; done
        git add -A; git commit -qm many; git switch -q main
        """
            .formatted(bench.scaled(50));
    String script = "git switch -q many && test -s d1/100 && git switch -q main";
    compare(bench, "A gated checkout of 5,000 files, and back", 5, setup, script, 1.8);
  }

  private static void compareWithPeers(
      Bench bench, String work, String setup, String script, double most) {
    Folder contained = bench.warmProject();
    Folder other = bench.warmProject();
    contained.bare(setup);
    other.bare(setup);
    double[] times =
        Entrant.medians(
            bench.scaled(5),
            1,
            Runner.inSession(contained).script(script),
            Runner.bare(other).script(script),
            Runner.bubblewrap(other).script(script),
            Runner.codex(other).script(script));
    Table.ratio(work, times[0], new Figure("bare", times[1]), most);
    Table.aside(work, times[0], new Figure("bubblewrap", times[2]));
    Table.aside(work, times[0], new Figure("Codex", times[3]));
  }

  /** As many turns as the untar row takes, of a call that the broker merely lets through. */
  private static void emptyTraps(Bench bench) {
    Folder project = bench.warmProject();
    String[] loop = {"perl", "-e", "umask 022 for 1..40000"};
    double[] times =
        Entrant.medians(
            bench.scaled(5), 1, Runner.inSession(project).of(loop), Runner.bare(project).of(loop));
    Table.aside("40,000 trapped calls that need no work", times[0], new Figure("bare", times[1]));
  }

  private static void compare(
      Bench bench, String work, int rounds, String setup, String script, double most) {
    Folder contained = bench.warmProject();
    Folder bare = bench.warmProject();
    contained.bare(setup);
    bare.bare(setup);
    double[] times =
        Entrant.medians(
            bench.scaled(rounds),
            1,
            Runner.inSession(contained).script(script),
            Runner.bare(bare).script(script));
    Table.ratio(work, times[0], new Figure("bare", times[1]), most);
  }

  /** The repository that this program's own libraries came from. */
  private static String mavenRepository() {
    return Stream.of(System.getProperty("java.class.path").split(":"))
        .filter(jar -> jar.contains("/org/jspecify/"))
        .map(jar -> jar.substring(0, jar.indexOf("/org/jspecify/")))
        .findFirst()
        .orElseThrow();
  }
}
