package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What could give the broker away: signals, a full descriptor table and a neighbour's wait. */
@NeedsBroker
class UnnoticedBrokerTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void aDevicesNameBelowAnotherRootIsAnOrdinaryFile() {
    Folder project = HOME.newProject();
    project.write("dev/null", "");
    project.write(
        "rooted.pl",
        """
        use Fcntl;
        sysopen my $root, ".", O_RDONLY or die "open: $!";
        my ($path, $how) = ("/dev/null", pack "QQQ", O_WRONLY, 0, 0x10);
        # openat2 with RESOLVE_IN_ROOT. Where it is absent, programs use open.
        my $number = syscall 437, fileno $root, $path, $how, length $how;
        open my $file, $!{ENOSYS} ? ">dev/null" : ">&=$number" or die "openat2: $!";
        print $file "kept";
        """);

    Result result = project.contained("perl rooted.pl && echo lost > /dev/null");

    assertThat(project.read("dev/null")).as("%s", result).isEqualTo("kept");
  }

  @Test
  void signalsFailNoFileCallAndStillEndARealWait() {
    Folder project = HOME.newProject();
    project.write(
        "timer.c",
        """
        #include <errno.h>
        #include <fcntl.h>
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/stat.h>
        #include <sys/time.h>
        #include <unistd.h>
        #define TRY(ok) if (!(ok)) { perror(#ok); return 1; }
        static void tick(int signal) {}
        int main(void) {
          struct sigaction action = {.sa_handler = tick};
          struct itimerval often = {{0, 500}, {0, 500}};
          sigaction(SIGALRM, &action, NULL);
          umask(022);
          setitimer(ITIMER_REAL, &often, NULL);
          for (int n = 0; n < 500; n++) {
            char name[] = "d/XXXXXX";
            FILE *file;
            TRY(mkdir("d", 0777) == 0 && close(mkstemp(name)) == 0 && rename(name, "d/f") == 0);
            TRY((file = fopen("d/f", "r")) && fclose(file) == 0 && chmod("d/f", 0600) == 0);
            TRY(close(open("d/g", O_WRONLY | O_CREAT | O_EXCL, 0600)) == 0 && umask(022) == 022);
            TRY(unlink("d/f") == 0 && remove("d/g") == 0 && rmdir("d") == 0);
          }
          int ends[2];
          TRY(pipe(ends) == 0 && read(ends[0], ends, 1) < 0 && errno == EINTR);
          TRY(mkfifo("q", 0600) == 0 && open("q", O_WRONLY) < 0 && errno == EINTR);
          TRY(open("q", O_RDONLY) < 0 && errno == EINTR && unlink("q") == 0);
          signal(SIGALRM, SIG_IGN);
          return execlp("echo", "echo", "all", "done", NULL);
        }
        """);
    project.bare("cc -o plain timer.c; cc -fsanitize=address -o checked timer.c");
    Result result = project.contained("./plain && ASAN_OPTIONS=detect_leaks=0 ./checked");
    assertThat(result.out()).as("%s", result).isEqualTo("all done\n".repeat(2));
    assertThat(result.err()).isEmpty();
  }

  @Test
  void anOpenWithNoDescriptorToSpareChangesNothing() {
    Folder project = HOME.newProject();
    project.write(
        "full.py",
        """
        import errno, os, resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
        for name, access in ("tracked.txt", os.O_WRONLY), ("tracked.txt", os.O_RDONLY), ("new", os.O_RDWR):
            try: os.open(name, access | os.O_CREAT | os.O_TRUNC)
            except OSError as error: print(errno.errorcode[error.errno])
        """);
    Result result = project.contained("python3 full.py");
    assertThat(result.out()).as("%s", result).isEqualTo("EMFILE\n".repeat(3));
    assertThat(project.read("tracked.txt")).isEqualTo("one\n");
    assertThat(project.has("new")).isFalse();
  }

  @Test
  void aParserThatDiesCostsOneRefusalAndNoRunningCommand() throws Exception {
    Folder project = HOME.newProject();
    CompletableFuture<Result> bystander =
        Concurrently.get(
            () ->
                project.contained(
                    "touch started; until test -e go; do sleep .05; done; echo 1 > n; cat n"));
    Folder.eventually("the bystander runs", () -> project.has("started"));
    assertThat(shell(project, "true; true").status()).isZero();
    long parser =
        HostProcesses.supervisors(HOME.path())
            .get(0)
            .children()
            .filter(child -> child.info().command().orElse("").endsWith("/plinth-parser"))
            .findAny()
            .orElseThrow()
            .pid();
    project.bare("kill -STOP " + parser);
    CompletableFuture<Result> victim = Concurrently.get(() -> shell(project, "true; touch ran"));
    project.bare(
        "python3 -c \"import select; select.select([open('/proc/%d/fd/0')], [], [], 60)\""
            .formatted(parser));
    assertThat(shell(project, "echo a; echo b").out()).isEqualTo("a\nb\n");
    project.bare("kill -KILL " + parser);

    assertThat(victim.get().err()).contains("the bash parser failed");
    assertThat(project.has("ran")).isFalse();
    project.write("go", "");
    assertThat(bystander.get().out()).isEqualTo("1\n");
  }

  @Test
  void anOpenThatWaitsForALeaseHoldsUpNoOtherWorkspace() throws Exception {
    Folder leased = HOME.newProject();
    leased.write(
        "lease.py",
        """
        import fcntl, os, signal, time
        signal.signal(signal.SIGIO, lambda *_: open("wanted", "w").close())
        file = os.open("tracked.txt", os.O_RDONLY)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        open("held", "w").close()
        for _ in range(1200):
            if not os.path.exists("release"): time.sleep(.05)
        """);
    CompletableFuture<String> holder = Concurrently.get(() -> leased.bare("python3 lease.py"));
    Folder.eventually("the lease is held", () -> leased.has("held"));
    CompletableFuture<Result> writer =
        Concurrently.get(() -> leased.contained("echo two >> tracked.txt"));
    Folder.eventually("the open waits", () -> leased.has("wanted"));

    Result bystander = HOME.newProject().contained("echo 1 > n; mv n m; ln m l; cat l");

    assertThat(bystander.out()).as("%s", bystander).isEqualTo("1\n");
    assertThat(leased.read("tracked.txt")).isEqualTo("one\n");
    leased.write("release", "");
    holder.get();
    assertThat(writer.get().status()).isZero();
    assertThat(leased.read("tracked.txt")).isEqualTo("one\ntwo\n");
  }

  private static Result shell(Folder project, String text) {
    return project.plinth("run", "--mode", "full-auto", "-c", text);
  }
}
