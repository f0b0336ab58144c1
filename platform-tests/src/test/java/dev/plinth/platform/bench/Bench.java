package dev.plinth.platform.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Records;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;

/** What the rows share: a throwaway home, its supervisor and the large tree. */
final class Bench {
  private static final int REPOSITORIES = 100;
  private static final int FOLDERS_EACH = 30;
  private static final int FILES_EACH = 100;

  private final Home home;
  private final boolean quick;
  private boolean archived;
  private boolean warm;
  private Folder tree;

  Bench(Home home, boolean quick) {
    this.home = home;
    this.quick = quick;
    // Each secret that exists must be hidden anew for every command.
    home.folder()
        .bare(
            """
            mkdir -p .ssh .gnupg .aws .config/gh .cache .local/share $(seq -f folder-%g 20)
            touch .bash_history .python_history .netrc .ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml
            touch $(seq -f .settings-%g 20); echo '//example.invalid/:_authToken=secret' > .npmrc
            """);
    home.folder().install("stopwatch.c");
    home.folder().bare("cc -O2 -o " + Entrant.STOPWATCH + " stopwatch.c");
  }

  Home home() {
    return home;
  }

  /** This many, or a tenth of it in a run that only checks the benchmark itself. */
  int scaled(int count) {
    return quick ? Math.max(1, count / 10) : count;
  }

  String conditions() {
    double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
    Folder project = home.newProject();
    Result first = project.contained("true", "--report", "report.json");
    assertThat(first.status()).as("%s", first).isZero();
    return String.format(
        Locale.ROOT,
        "%s %s on %d %s cores, Java %s, tier `%s`, load %.1f at the start.%s",
        System.getProperty("os.name"),
        System.getProperty("os.version"),
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        System.getProperty("java.version"),
        Records.parse(project.read("report.json")).path("tier").asText(),
        load,
        quick ? " A quick run: a tenth of the rounds, commands and tree." : "");
  }

  /** Brings about the class-data archive, which the second start of a build makes. */
  void archiveClasses() {
    if (!archived) {
      Folder project = home.newProject();
      project.plinth("stop");
      Runner.alone(project).of("true").run(1);
      // It is made at low priority, which takes minutes on a busy machine.
      home.folder().bare("cd .plinth/run; while ls *.taken 2>&-; do sleep .2; done; ls *.jsa");
      project.plinth("stop");
      archived = true;
    }
  }

  /** A new repository, served by a supervisor that has been in use for a while. */
  Folder warmProject() {
    Folder project = home.newProject();
    if (!warm) {
      archiveClasses();
      Runner.inSession(project).of("true").run(scaled(500));
      Runner.alone(project).of("true").run(scaled(300));
      warm = true;
    }
    return project;
  }

  /** 300,000 files in 100 nested repositories. One in ten holds text, to spare the disk. */
  Folder largeTree() {
    if (tree == null) {
      Folder root = warmProject();
      String text = "int field; // a line of source text\n".repeat(100) + "needle\n";
      IntStream.range(0, scaled(REPOSITORIES))
          .parallel()
          .forEach(repository -> fill(root, "r" + repository, text));
      root.bare("sync -f .");
      tree = root;
    }
    return tree;
  }

  long supervisorMemory(String field) {
    return HostProcesses.status(HostProcesses.supervisors(home.path()).get(0), field);
  }

  private static void fill(Folder root, String repository, String text) {
    root.bare("git init -q --template= " + repository);
    try {
      for (int number = 0; number < FOLDERS_EACH; number++) {
        Path folder = Files.createDirectory(root.path().resolve(repository + "/d" + number));
        for (int file = 0; file < FILES_EACH; file++) {
          Files.writeString(folder.resolve(file + ".c"), file % 10 == 0 ? text : "");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
