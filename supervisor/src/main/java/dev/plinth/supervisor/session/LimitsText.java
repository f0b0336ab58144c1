package dev.plinth.supervisor.session;

import dev.plinth.profiles.Digest;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.approval.Durations;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Tells an agent what its commands can write and reach, before it finds out by failing. */
final class LimitsText {
  static final String VARIABLE = "PLINTH_LIMITS";

  private static final int MAX_LISTED = 20;

  private LimitsText() {}

  static String of(SessionInfo session, Mode mode, Guarantees host) {
    Profile profile = session.profile();
    String workspace = SafeText.line(OsText.of(session.workspace()));
    List<String> lines = new ArrayList<>();
    lines.add("Plinth supervises your commands, in mode " + mode + ".");
    lines.add("Workspace: " + workspace);
    if (!host.contained()) {
      lines.add("Nothing contains a command on this host, so most need the person's approval.");
      return String.join("\n", lines) + "\n";
    }
    lines.add(
        mode == Mode.PLAN
            ? "Writable: only $TMPDIR, until the person approves a plan or changes the mode."
            : "Writable: the workspace, $TMPDIR and package caches.");
    if (mode != Mode.PLAN) {
      list(lines, "Also writable", profile, Key.WRITE);
    }
    lines.add(
        "Never writable: version control's own folders (use git commands), shell startup files,"
            + " and the settings of Plinth, agents and editors.");
    lines.add("Hidden: the person's credentials, in files and in variables.");
    list(lines, "Also hidden", profile, Key.HIDE);
    list(lines, "Readable besides the workspace and the system", profile, Key.READ);
    lines.add(
        "Network: servers that this session starts on loopback. A host that is not allowed needs"
            + " the person's approval.");
    list(lines, "Allowed hosts, through $HTTPS_PROXY", profile, Key.HOSTS);
    list(lines, "Allowed sockets", profile, Key.SOCKETS);
    list(lines, "Ports that the person can reach", profile, Key.LISTEN);
    list(lines, "Always refused", profile, Key.DENY);
    profile.timeout().ifPresent(limit -> lines.add("Time limit: " + Durations.show(limit)));
    lines.add(
        "Always needs approval: deleting or discarding the person's unsaved work, deploying,"
            + " publishing and sending messages. Nothing gets root.");
    if (!session.lasting()) {
      lines.add("Background jobs and temp files end with this command.");
    }
    lines.add(
        "A refusal prints a line that starts with \"plinth: denied\". Do not work around it. If it"
            + " names a `plinth allow` command, ask the person to run that in their own terminal,"
            + " and go on with other work. You cannot run it yourself.");
    return String.join("\n", lines) + "\n";
  }

  private static void list(List<String> lines, String label, Profile profile, Key key) {
    List<String> entries =
        profile.settings(key).stream().map(each -> each.value().toString()).distinct().toList();
    if (!entries.isEmpty()) {
      int shown = Math.min(entries.size(), MAX_LISTED);
      String more = shown < entries.size() ? " and " + (entries.size() - shown) + " more" : "";
      lines.add(SafeText.line(label + ": " + String.join(", ", entries.subList(0, shown)) + more));
    }
  }

  /** The file that holds the text. It is named by its content, so most commands find it there. */
  static Path file(Nest nest, String text) {
    Path file = folder(nest).resolve(Digest.of(text).substring(0, 20) + ".txt");
    try {
      if (!Files.exists(file)) {
        Nest.createPrivate(folder(nest));
        AtomicFile.replace(file, draft -> Files.write(draft, OsText.encode(text)));
      }
      return file;
    } catch (IOException e) {
      throw new PlinthException(
          "cannot write %s (%s), so nothing ran. Check that its disk is writable and not full."
              .formatted(OsText.of(file), e.getMessage()),
          e);
    }
  }

  static Path folder(Nest nest) {
    return nest.scratch().resolve("limits");
  }
}
