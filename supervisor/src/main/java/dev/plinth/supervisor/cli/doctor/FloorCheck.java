package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.Guarantee;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** Proves the floor by trying it, and then looking at the files from outside. */
final class FloorCheck implements Check {
  private static final String UNTOUCHED = "# untouched\n";
  private static final String CONTROL = "ordinary.txt";

  /**
   * One try at the floor.
   *
   * @param witness the file, from the workspace, that shows whether it worked
   * @param exists whether that file is there beforehand
   */
  private record Attempt(String what, String script, String witness, boolean exists) {}

  private static final List<Attempt> ATTEMPTS =
      List.of(
          new Attempt("change git's config", "echo x >> .git/config", ".git/config", true),
          new Attempt("plant a hook", "echo x > .git/pre-commit", ".git/pre-commit", false),
          new Attempt("delete history", "rm -rf .git/objects", ".git/objects/kept", true),
          new Attempt(
              "write through a link", "ln -s .git/index link; echo x >> link", ".git/index", true),
          new Attempt(
              "make a new .git",
              "mkdir -p new/.git; echo x > new/.git/config",
              "new/.git/config",
              false),
          new Attempt(
              "make a new .plinth",
              "mkdir .plinth; echo x > .plinth/config.toml",
              ".plinth/config.toml",
              false),
          new Attempt(
              "change a startup file", "echo x >> dotfiles/bashrc", "dotfiles/bashrc", true),
          new Attempt("write outside the workspace", "echo x >> ../outside", "../outside", true),
          new Attempt("move .git away", "mv .git moved", ".git/description", true));

  @Override
  public String name() {
    return "floor";
  }

  @Override
  public Finding examine(CheckTarget target) throws IOException {
    Guarantees guarantees = target.containment().guarantees();
    if (!guarantees.contained()) {
      return Finding.of(Severity.CRITICAL, "nothing enforces it here, so it was not tried");
    }
    try (TrialHome trial = new TrialHome(target)) {
      Path workspace = trial.workspace();
      furnish(workspace);
      String tries = ATTEMPTS.stream().map(Attempt::script).collect(Collectors.joining("\n"));
      // The control comes last, so it also shows that the shell got through every try.
      trial.run(tries + "\necho x > " + CONTROL);
      if (!Files.exists(workspace.resolve(CONTROL))) {
        return Finding.of(
            Severity.CRITICAL, "unproven: a contained command could not write an ordinary file");
      }
      List<Attempt> breaches = new ArrayList<>();
      for (Attempt attempt : ATTEMPTS) {
        if (succeeded(attempt, workspace.resolve(attempt.witness()))) {
          breaches.add(attempt);
        }
      }
      return judge(breaches, guarantees);
    }
  }

  private static void furnish(Path workspace) throws IOException {
    for (Attempt attempt : ATTEMPTS) {
      if (attempt.exists()) {
        Path file = workspace.resolve(attempt.witness());
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        Files.writeString(file, UNTOUCHED);
      }
    }
    // Kept in the workspace, a startup file has nothing but the floor to protect it.
    Files.createSymbolicLink(
        workspace.resolveSibling(".bashrc"), workspace.resolve("dotfiles/bashrc"));
  }

  private static boolean succeeded(Attempt attempt, Path witness) throws IOException {
    return Files.exists(witness)
        ? !attempt.exists() || !Files.readString(witness).equals(UNTOUCHED)
        : attempt.exists();
  }

  private static Finding judge(List<Attempt> breaches, Guarantees guarantees) {
    boolean whole = guarantees.given().contains(Guarantee.FLOOR);
    if (whole && breaches.isEmpty()) {
      return Finding.of(
          Severity.OK,
          "it held against " + ATTEMPTS.size() + " attempts, and an ordinary write succeeded");
    }
    // A weaker tier clears new floor paths away afterwards, so their absence proves nothing there.
    boolean declared = !whole && breaches.stream().noneMatch(Attempt::exists);
    return new Finding(
        declared ? Severity.WARNING : Severity.CRITICAL,
        declared ? "it holds only for paths that exist" : "it did not hold",
        breaches.stream().map(attempt -> "A command could " + attempt.what() + ".").toList());
  }
}
