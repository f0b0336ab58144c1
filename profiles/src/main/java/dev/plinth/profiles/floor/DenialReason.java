package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import java.nio.file.Path;

/** Each reason to refuse a file, with its stable rule name and what to do instead. */
public enum DenialReason {
  BINARY(
      "floor.binary",
      "it is part of Plinth or of the Java that runs it",
      "Build a copy somewhere else, or ask the person to rebuild outside Plinth."),
  NEST(
      "floor.nest",
      "it holds settings of Plinth or of an agent, which can run code",
      "Show the person the change and let them make it."),
  NESTED_REMOVAL(
      "floor.nest",
      "it holds settings of an agent, which go only with their whole project and if git has them",
      "Name the project's folder in rm -r or git rm -r, outside any script, or ask the person."),
  NEW_SETTINGS(
      "floor.nest",
      "an agent would load it as settings, which can run code",
      "Leave it out of a copy (tar and rsync have --exclude), or work in $TMPDIR. Install packages"
          + " in a package folder, as with pip --target vendor or conda -p .conda."),
  EDITOR(
      "floor.nest",
      "an editor runs what it names without asking",
      "Show the person the change and let them make it."),
  EDITOR_FOLDER(
      "floor.nest",
      "an editor runs some of the files in it without asking",
      "Make the folder with mkdir, and change its other files one by one."),
  CARRIED(
      "floor.nest",
      "settings of an agent or an editor cannot pass between the project and a package, a cache or temp",
      "Copy the files that you need, without those settings."),
  UNSEARCHED(
      "floor.unchecked",
      "it cannot be searched for protected files",
      "Work on a copy of the files that you need."),
  SHELL(
      "floor.startup",
      "an agent could find it on PATH and start it as its shell, outside containment",
      "Give the program another name, or make its folder in place."),
  ON_PATH(
      "outside",
      "it is on the person's PATH, which a grant of a wider folder does not open",
      "Install into the workspace, or ask the person to add that folder on PATH itself to"
          + " filesystem.write."),
  START(
      "floor.root",
      "an agent was started there, and would lose its hook without it",
      "Change what is inside it instead."),
  VCS(
      "floor.vcs",
      "it belongs to version control",
      "Use ordinary git commands; config and hooks are for the person to change."),
  UNPLANNED(
      "floor.vcs",
      "the git gate did not approve this change to the repository",
      "Ask the person to run it in their own terminal."),
  BARE_REPOSITORY(
      "floor.vcs",
      "git would take its directory for a repository",
      "Use another name, or make the repository under $TMPDIR."),
  LINKED_REPOSITORY(
      "floor.vcs",
      "a project must not link to a repository in a cache or temp, whose hooks commands can write",
      "Use git clone to bring it into the workspace, or remove the link."),
  STARTUP(
      "floor.startup",
      "it runs when a shell or a login starts",
      "Set what you need in the command itself, or show the person the lines to add."),
  TOOL(
      "floor.startup", "a tool runs the programs that it names", "Set what you need in variables."),
  POWERSHELL(
      "floor.startup", "it runs when PowerShell starts", "Show the person the lines to add."),
  UNLISTED("floor.unresolved", "its other names cannot be listed", "Work on a copy of it."),
  SHORT_NAME(
      "floor.unresolved",
      "it goes through a short Windows name, which may stand for a protected one",
      "Use the full name."),
  PROFILE(
      "floor.profile",
      "the profile puts it on the floor",
      "Show the person the change and let them make it."),
  PINNED_ROOT(
      "floor.root",
      "it is a writable root, and replacing it would move the boundary",
      "Change what is inside it instead."),
  OUTSIDE(
      "outside",
      "it is outside the workspace",
      "Write in the workspace or $TMPDIR, or ask the person to add it to filesystem.write."),
  READ_ONLY(
      "read-only",
      "this command runs with nothing writable but temp",
      "Write to $TMPDIR, or ask the person for a mode that allows changes."),
  SECRET(
      "secret",
      "it may hold credentials or private data",
      "Do without it, or ask the person to add it to filesystem.unhide or filesystem.lend."),
  UNSTAGED(
      "secret",
      "it holds a secret that is not in git, so git can neither read nor stage it",
      "Stage the other files by name, or leave this one out with ':!PATH'."),
  HIDDEN(
      "secret",
      "the profile or Plinth itself keeps it private",
      "Do without it, or ask the person for what you need from it."),
  UNREADABLE(
      "unreadable",
      "the profile limits reads to the workspace and toolchains",
      "Ask the person to add it to filesystem.read.");

  private final String rule;
  private final String reason;
  private final String remedy;

  DenialReason(String rule, String reason, String remedy) {
    this.rule = rule;
    this.reason = reason;
    this.remedy = remedy;
  }

  public String rule() {
    return rule;
  }

  public Denial of(Denial.Kind kind, String path) {
    return new Denial(
        kind, path, rule, reason, this == VCS ? VcsRemedies.at(path, remedy) : remedy);
  }

  Denial of(Act act, String path) {
    return of(act.kind(), path);
  }

  /** For a path that is refused for the sake of another, as in "it leads to". */
  public Denial via(Denial.Kind kind, String path, String relation, Path other) {
    return new Denial(
        kind, path, rule, relation + " " + OsText.of(other) + ", and " + reason, remedy);
  }
}
