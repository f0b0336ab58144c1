package dev.plinth.platform.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Prompt;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.cli.JvmSetup;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.RunRequest;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Streams;
import dev.plinth.supervisor.session.Supervisor;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** The supervisor in this process, as a program that embeds it would use it. */
@Isolated("counts what this JVM holds open")
class EmbeddedSessionTest {
  @RegisterExtension static final Home HOME = new Home();
  private static final Distribution DISTRIBUTION = new Distribution(Home.DISTRIBUTION);

  private final Supervisor supervisor = new Supervisor(new Nest(HOME.path()), DISTRIBUTION);
  private final Folder project = HOME.newProject();
  private final List<Prompt> prompts = new CopyOnWriteArrayList<>();
  private volatile Supplier<Answer> person = () -> Answer.NOBODY;

  @BeforeAll
  static void findNativeLibraries() {
    JvmSetup.apply(new Nest(HOME.path()), DISTRIBUTION);
  }

  @AfterEach
  void stop() {
    supervisor.close();
  }

  @Test
  void aWriteShowsItsDiffKeepsTheModeAndMakesFolders() {
    project.bare("chmod 751 tracked.txt");
    Session session = open(Mode.ASK);
    assertThat(write(session, "tracked.txt").exitStatus()).isEqualTo(126);
    assertThat(project.read("tracked.txt")).isEqualTo("one\n");
    person = () -> Answer.ONCE;
    assertThat(write(session, "tracked.txt").exitStatus()).isZero();
    assertThat(prompts.get(1).question().edit())
        .isEqualTo(new Question.Edit(project.path() + "/tracked.txt", "one\n", "new\n"));
    assertThat(write(session, "a/b/c").changes()).hasSize(3);
    assertThat(project.bare("ls -ld a/b a/b/c tracked.txt | cut -c 2-10"))
        .isEqualTo("rwxr-x---\nrw-r-----\nrwxr-x--x\n");
    assertThat(UTF_8.decode(session.read(caller(), Path.of("a/b/c")).content()).toString())
        .isEqualTo("new\n");
  }

  @Test
  void noLinkLeadsAFileToolToTheFloorOrASecret() {
    HOME.folder().write(".ssh/id_ed25519", "key");
    project.bare(
        "ln -s ~/.bashrc rc; ln -s ~/.zshrc absent; ln -s .git g; ln ~/.bashrc hard;"
            + " ln -s ~/.ssh/id_ed25519 key; ln ~/.ssh/id_ed25519 hardkey; mkfifo pipe");
    Session session = open(Mode.YOLO);
    for (String name : List.of("rc", "absent", "g/hooks/pre-commit", "../outside")) {
      assertThat(write(session, name).exitStatus()).as(name).isEqualTo(126);
    }
    for (String name : List.of("key", "hardkey")) {
      assertThat(session.read(caller(), Path.of(name)).result().exitStatus())
          .as(name)
          .isEqualTo(126);
    }
    assertThat(session.read(caller(), Path.of("pipe")).result().exitStatus()).isEqualTo(1);
    write(session, "hard");
    assertThat(HOME.folder().read(".bashrc")).isEqualTo("# fixture\n");
    assertThat(HOME.folder().has(".zshrc")).isFalse();
    assertThat(write(session, "plain").exitStatus()).isZero();
  }

  @Test
  void aFolderSwappedForALinkDuringThePromptIsNotFollowed() {
    project.bare("mkdir sub");
    person =
        () -> {
          project.bare("rmdir sub; ln -s .git/hooks sub");
          return Answer.ONCE;
        };
    assertThat(write(open(Mode.ASK), "sub/pre-commit").exitStatus()).isEqualTo(1);
    assertThat(project.has(".git/hooks/pre-commit")).isFalse();
  }

  @Test
  void anAnswerThatWasNotOfferedIsANo() {
    person = () -> Answer.ALWAYS;
    assertThat(write(open(Mode.FULL_AUTO), "AGENTS.md").exitStatus()).isEqualTo(126);
    assertThat(supervisor.grants().entries()).isEmpty();
  }

  @Test
  void aFetchAndEachRedirectAreJudged() {
    Session session = open(Mode.FULL_AUTO);
    List<Boolean> redirectsAllowed = new ArrayList<>();
    person = () -> prompts.size() == 1 ? Answer.SESSION : Answer.NO;
    CallResult result =
        session.fetch(
            caller(),
            "https://a.example.com/",
            judge -> {
              redirectsAllowed.add(judge.apply("https://a.example.com/next") == null);
              redirectsAllowed.add(judge.apply("https://b.example.com/") == null);
            });
    assertThat(redirectsAllowed).containsExactly(true, false);
    assertThat(result.exitStatus()).isEqualTo(126);
  }

  /** Set {@code plinth.calls} for a longer soak. */
  @Test
  void callsLeaveNothingBehind() {
    Session session = open(Mode.FULL_AUTO);
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    runMany(session, 50);
    long descriptors = system.getOpenFileDescriptorCount();
    int threads = Thread.activeCount();
    long memory = retainedBytes();
    runMany(session, Integer.getInteger("plinth.calls", 300));
    assertThat(system.getOpenFileDescriptorCount()).isLessThan(descriptors + 30);
    assertThat(Thread.activeCount()).isLessThan(threads + 30);
    // A proxy that was opened is kept for a few seconds more.
    Folder.eventually("the memory is free", () -> retainedBytes() < memory + (3 << 20));
    session.close();
    assertThat(supervisor.isIdle()).isTrue();
  }

  private void runMany(Session session, int count) {
    Streams closed =
        enclosure ->
            new Streams.Attachment() {
              @Override
              public Stdio stdio() {
                return new Stdio(-1, -1, -1, Stdio.NO_TERMINAL);
              }

              @Override
              public void close() {}
            };
    RunRequest request =
        new RunRequest(new Program.Argv(List.of("true")), closed, null, Duration.ofHours(1), null);
    SessionOptions own = options(Mode.FULL_AUTO);
    for (int i = 0; i < count; i++) {
      String id = i % 2 == 0 ? session.id() : null;
      assertThat(supervisor.run(id, own, caller(), request).exitStatus()).isZero();
    }
  }

  private static long retainedBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private CallResult write(Session session, String name) {
    return session.write(caller(), Path.of(name), "new\n".getBytes(UTF_8));
  }

  private Session open(Mode mode) {
    return supervisor.open(options(mode));
  }

  private SessionOptions options(Mode mode) {
    return new SessionOptions(project.path(), project.environment(), null, null, mode);
  }

  private Caller caller() {
    return new Caller(
        project.path(),
        project.environment(),
        0027,
        prompt -> {
          prompts.add(prompt);
          return CompletableFuture.completedFuture(person.get());
        },
        false,
        line -> {},
        new Control());
  }
}
