package dev.plinth.platform.bench;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Records;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One way to run a program in a folder: bare, under Plinth or under a peer. */
record Runner(Folder folder, List<String> prefix, boolean installed) {
  static Runner bare(Folder folder) {
    return new Runner(folder, List.of(), true);
  }

  /** Under Plinth, each run being a session of its own. */
  static Runner alone(Folder folder) {
    return new Runner(folder, List.of(Folder.PLINTH, "run", "--mode", "full-auto", "--"), true);
  }

  /** Under Plinth, in a session that this call opens. */
  static Runner inSession(Folder folder, String... options) {
    List<String> all = new ArrayList<>(List.of("--mode", "full-auto"));
    all.addAll(List.of(options));
    Folder session = Records.inSession(folder, all.toArray(String[]::new));
    return new Runner(session, List.of(Folder.PLINTH, "run", "--"), true);
  }

  static Runner bubblewrap(Folder folder) {
    String here = folder.path().toString();
    return peer(
        folder,
        "bwrap",
        "--unshare-all",
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "--bind",
        here,
        here,
        "--");
  }

  static Runner codex(Folder folder) {
    return peer(folder, "codex", "sandbox", "-P", ":workspace", "--");
  }

  static Runner sandboxRuntime(Folder folder) {
    return peer(folder, "srt", "--");
  }

  private static Runner peer(Folder folder, String name, String... options) {
    Optional<Path> program =
        Stream.of(System.getenv("PATH").split(":"))
            .map(directory -> Path.of(directory, name).toAbsolutePath())
            .filter(Files::isExecutable)
            .findFirst();
    Stream<String> prefix = Stream.concat(program.stream().map(Path::toString), Stream.of(options));
    // A peer may need helpers that lie beside it.
    String path = folder.environment().get("PATH") + ":" + System.getenv("PATH");
    return new Runner(folder.with("PATH", path), prefix.toList(), program.isPresent());
  }

  Entrant of(String... argv) {
    return new Entrant(this, Stream.concat(prefix.stream(), Stream.of(argv)).toList());
  }

  Entrant script(String text) {
    return of("bash", "-c", text);
  }
}
