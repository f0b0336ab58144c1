package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A change to someone's work runs unasked only if git or undo can take it back: whatever the
 * change, with or without room in the store, and whoever is killed meanwhile. The system properties
 * {@code plinth.seeds} and {@code plinth.firstSeed} choose the seeds.
 */
@NeedsBroker
class WorkSurvivesTest {
  private static final int STEPS = 60;
  private static final Pattern UNDO_ID = Pattern.compile("plinth undo (undo-\\w+)");

  private enum Trouble {
    NONE,
    FULL_STORE,
    KILLED_CLIENT,
    KILLED_SUPERVISOR
  }

  private final Home home = new Home();
  private final Folder project = home.newProject();
  private final List<Object> story = new ArrayList<>();

  static IntStream seeds() {
    return IntStream.iterate(Integer.getInteger("plinth.firstSeed", 1), seed -> seed + 1)
        .limit(Integer.getInteger("plinth.seeds", 1));
  }

  @AfterEach
  void removeTheHome() {
    home.close();
  }

  /** Four seeds in a row pair each trouble of a command with each trouble of its undo. */
  @ParameterizedTest
  @MethodSource("seeds")
  void workSurvivesRandomChangesAFullStoreAndKills(int seed) throws Exception {
    Random random = new Random(seed);
    home.folder().install("random_work.py");
    List<Trouble> troubles = List.of(Trouble.values());
    for (int round = 0; round < troubles.size(); round++) {
      Trouble command = troubles.get(round);
      Trouble undo = troubles.get((round + seed + 2) % troubles.size());
      story.clear();
      story.add("seed " + seed + ", command " + command + ", undo " + undo);
      check(project.in("round-" + round), command, undo, random);
    }
  }

  private void check(Folder folder, Trouble command, Trouble undo, Random random) throws Exception {
    folder.write("package.json", "{}\n");
    folder.bare(String.join(" ", program("grow", random.nextInt())));
    List<String> before = listing(folder, "all");
    List<String> work = listing(folder, "work");
    assertThat(work).isNotEmpty();

    change(folder, command, random);
    assertThat(listing(folder, "all")).as("%s", story).isNotEqualTo(before);
    // Without an orderly end, undo cannot rule out later edits, and wants to be told.
    List<String> arguments = command == Trouble.NONE ? List.of("undo") : List.of("undo", "--force");
    undo(folder, arguments, undo, random);

    List<String> after = listing(folder, "all");
    assertThat(lacking(after, work)).as("%s", story).isEmpty();
    assertThat(after).as("%s", story).noneMatch(line -> line.contains(".plinth-undo-"));
    if (command == Trouble.NONE) {
      assertThat(lacking(after, before)).as("%s", story).isEmpty();
      assertThat(lacking(before, after)).as("%s", story).isEmpty();
    }
  }

  private static List<String> lacking(List<String> listing, List<String> wanted) {
    return wanted.stream().filter(line -> !listing.contains(line)).toList();
  }

  private void change(Folder folder, Trouble trouble, Random random) throws Exception {
    folder.contained("true");
    limitTheStore(trouble == Trouble.FULL_STORE);
    List<String> arguments = new ArrayList<>(List.of("run", "--mode", "full-auto", "--"));
    arguments.addAll(program("change", random.nextInt()));
    List<ProcessHandle> supervisors = HostProcesses.supervisors(home.path());
    Process client = start(folder, arguments);
    int fatal = 10 + random.nextInt(STEPS - 10);
    try (BufferedReader steps = client.inputReader()) {
      for (int step = 1; step <= fatal; step++) {
        story.add(String.valueOf(steps.readLine()));
      }
      if (!kill(trouble, client, supervisors)) {
        steps.lines().forEach(story::add);
      }
    }
    client.waitFor();
    Folder.eventually(
        "the command has ended",
        () -> HostProcesses.withText(home.path().resolve("random_work.py").toString()).isEmpty());
    limitTheStore(false);
  }

  private void undo(Folder folder, List<String> arguments, Trouble trouble, Random random)
      throws Exception {
    folder.plinth("diff", "--list");
    if (trouble == Trouble.FULL_STORE) {
      limitTheStore(true);
      Result cramped = plinth(folder, arguments);
      limitTheStore(false);
      Matcher id = UNDO_ID.matcher(cramped.out());
      if (cramped.status() != 0 && id.find()) {
        plinth(folder, List.of("undo", id.group(1)));
      }
    } else if (trouble != Trouble.NONE) {
      List<ProcessHandle> supervisors = HostProcesses.supervisors(home.path());
      long journals = countUndoJournals();
      Process client = start(folder, arguments);
      while (client.isAlive() && countUndoJournals() == journals) {
        Thread.sleep(1);
      }
      Thread.sleep(random.nextInt(400));
      kill(trouble, client, supervisors);
      client.waitFor();
    }
    plinth(folder, arguments);
  }

  private static boolean kill(Trouble trouble, Process client, List<ProcessHandle> supervisors) {
    List<ProcessHandle> victims =
        switch (trouble) {
          case KILLED_CLIENT -> List.of(client.toHandle());
          case KILLED_SUPERVISOR -> supervisors;
          case NONE, FULL_STORE -> List.of();
        };
    victims.forEach(ProcessHandle::destroyForcibly);
    Folder.eventually("they are gone", () -> victims.stream().noneMatch(ProcessHandle::isAlive));
    return !victims.isEmpty();
  }

  /** Like a full disk, this fails a write half way, and it needs no privilege. */
  private void limitTheStore(boolean full) {
    for (ProcessHandle supervisor : HostProcesses.supervisors(home.path())) {
      project.bare(
          "prlimit --fsize=%s: --pid %d".formatted(full ? 200_000 : "unlimited", supervisor.pid()));
    }
  }

  private long countUndoJournals() throws IOException {
    try (Stream<Path> workspaces = Files.list(home.path().resolve(".plinth/undo"))) {
      return workspaces
          .flatMap(workspace -> Stream.ofNullable(workspace.toFile().list()).flatMap(Stream::of))
          .filter(name -> name.startsWith("undo-"))
          .count();
    }
  }

  private Result plinth(Folder folder, List<String> arguments) {
    Result result = folder.plinth(arguments.toArray(String[]::new));
    story.add(result);
    return result;
  }

  private static Process start(Folder folder, List<String> arguments) throws IOException {
    List<String> argv = Stream.concat(Stream.of(Folder.PLINTH), arguments.stream()).toList();
    Process process = folder.builder(argv).redirectError(Redirect.DISCARD).start();
    process.getOutputStream().close();
    return process;
  }

  private List<String> listing(Folder folder, String which) {
    return folder.bare(String.join(" ", program(which, 0))).lines().toList();
  }

  private List<String> program(String action, int seed) {
    return List.of(
        "python3", home.path().resolve("random_work.py").toString(), action, "" + seed, "" + STEPS);
  }
}
