package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.init.Confirmation;
import dev.plinth.supervisor.ledger.LedgerReader;
import dev.plinth.supervisor.session.AllowCommandLine;
import dev.plinth.supervisor.session.ProfileControl;
import dev.plinth.supervisor.session.ProfileSuggestions;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code plinth allow}. */
@Command(
    name = "allow",
    description = {
      "Widen a live session from its next call.",
      "With nothing named, it goes through what was refused. It never opens the floor."
    },
    footer = {
      "%nExamples:",
      "  plinth allow",
      "  plinth allow --write ~/data",
      "  plinth allow --save --host example.com"
    })
public final class AllowCommand extends Subcommand {
  private static final int MAX_FROM_LEDGER = 200;

  @Mixin private final SessionOption session = new SessionOption();

  @Option(names = "--save", description = "Also add it to the profile's file, and show the change.")
  private boolean save;

  @Option(names = "--write", paramLabel = "PATH", description = "Let commands write there.")
  private String @Nullable [] write;

  @Option(names = "--host", paramLabel = "HOST[:PORT]", description = "Let commands reach it.")
  private String @Nullable [] hosts;

  @Option(
      names = "--listen",
      paramLabel = "PORTS",
      description = "Reach a command's server on a port, or a range such as 5173-5180.")
  private String @Nullable [] ports;

  @Option(
      names = "--socket",
      paramLabel = "PATH",
      description = "Let commands use that Unix socket.")
  private String @Nullable [] sockets;

  @Option(names = "--env", paramLabel = "NAME", description = "Give commands that secret variable.")
  private String @Nullable [] variables;

  @Override
  protected int run() throws IOException {
    ProfileSuggestions suggestions =
        new ProfileSuggestions(LinkResolver.resolve(nest().home()), any -> true);
    List<Setting> entries = new ArrayList<>();
    add(entries, Key.WRITE, write, path -> suggestions.spell(locate(path)));
    add(entries, Key.HOSTS, hosts, Function.identity());
    add(entries, Key.LISTEN, ports, Function.identity());
    add(entries, Key.SOCKETS, sockets, path -> suggestions.spell(locate(path)));
    add(entries, Key.PASS_VARIABLES, variables, Function.identity());
    Session subject = subject();
    if (entries.isEmpty()) {
      review(subject, suggestions);
    } else if (subject.isLasting() || save) {
      allow(subject, entries);
    } else {
      return fail(
          "that needs an open session, and none is here. To allow it for later ones: "
              + AllowCommandLine.of(null, entries));
    }
    return 0;
  }

  /** The live session, or else a stand-in for later ones, for which entries can only be saved. */
  private Session subject() {
    String id =
        session
            .value()
            .orElse(invocation().environment().getOrDefault(Supervisor.SESSION_VARIABLE, ""));
    boolean open =
        id.isEmpty()
            ? !SessionChoice.around(supervisor(), invocation()).isEmpty()
            : supervisor().sessions().stream().anyMatch(each -> each.id().equals(id));
    if (open) {
      return SessionChoice.require(supervisor(), session.value().orElse(null), invocation());
    }
    if (!id.isEmpty()) {
      warn("there is no open session \"" + id + "\".");
    }
    return supervisor().preview(SessionChoice.defaults(invocation()));
  }

  private void allow(Session subject, List<Setting> entries) throws IOException {
    ProfileControl control = subject.profileControl();
    if (save) {
      Palette palette =
          Palette.of(invocation().usesColour(StandardStream.OUT), invocation().environment());
      ProfileSaving.save(control, entries, palette).forEach(this::println);
    } else {
      control.record(entries, null);
    }
    if (subject.isLasting()) {
      control.widen(entries);
      for (Setting entry : entries) {
        if (ProfileControl.isDevice(entry) && !subject.guarantees().tier().equals("landlock")) {
          warn(
              "a device may appear only in a session that starts with it"
                  + (save ? "." : ", so add --save and start a new one."));
        }
        println(
            SafeText.line(
                "Session %s has %s in %s from its next call."
                    .formatted(subject.id(), entry.text(), entry.key())));
      }
    }
  }

  private void review(Session subject, ProfileSuggestions suggestions) throws IOException {
    ProfileControl control = subject.profileControl();
    List<Denial> denials =
        subject.isLasting() ? control.refused().denials() : fromLedger(subject.workspace());
    List<Setting> offers =
        Stream.concat(suggestions.offer(denials).stream(), control.gained().stream())
            .filter(entry -> !control.has(entry) && control.objection(entry) == null)
            .toList();
    List<Question> questions =
        control.refused().questions().stream()
            .filter(question -> subject.sessionGrants().recall(question) == null)
            .toList();
    if (offers.isEmpty() && questions.isEmpty()) {
      println("Nothing was refused here that a grant would clear.");
      return;
    }
    if (invocation().terminal().isEmpty() || !(subject.isLasting() || save)) {
      String id = subject.isLasting() ? subject.id() : null;
      offers.forEach(
          entry ->
              println(
                  SafeText.line(
                      AllowCommandLine.of(id, List.of(entry))
                          + "  # "
                          + entry.key()
                          + " "
                          + entry.value())));
      questions.forEach(
          question ->
              println(SafeText.line("# needs approval: " + Secrets.mask(question.subject()))));
      warn(
          "nothing was allowed. To choose among these, run this in a terminal: "
              + AllowCommandLine.of(id, List.of()));
      return;
    }
    for (Setting entry : offers) {
      if (!control.has(entry) && agrees("Add " + entry.text() + " to " + entry.key() + "?")) {
        allow(subject, List.of(entry));
      }
    }
    for (Question question : questions) {
      String covered =
          question.grants().stream().map(Grant::toString).collect(Collectors.joining(", "));
      boolean always = save && question.memory() == Question.Memory.CHOSEN;
      if (agrees(
          "Allow " + covered + (always ? " always, in this workspace?" : " for this session?"))) {
        control.approve(question, subject.sessionGrants(), always ? Answer.ALWAYS : Answer.SESSION);
      }
    }
  }

  /** What sessions that have ended were refused in this workspace. */
  private List<Denial> fromLedger(Path workspace) {
    Deque<Denial> denials = new ArrayDeque<>();
    new LedgerReader(nest())
        .read(
            record -> {
              Map<String, ?> fields = record.fields();
              if (fields.get("allow") != null
                  && OsText.of(workspace).equals(fields.get("workspace"))) {
                Denial.Kind kind =
                    Denial.Kind.valueOf(
                        String.valueOf(fields.get("kind")).toUpperCase(Locale.ROOT));
                denials.add(
                    new Denial(
                        kind,
                        String.valueOf(fields.get("resource")),
                        String.valueOf(fields.get("rule")),
                        "",
                        ""));
                if (denials.size() > MAX_FROM_LEDGER) {
                  denials.remove();
                }
              }
            });
    return List.copyOf(denials);
  }

  private boolean agrees(String question) {
    return Confirmation.ask(
        invocation().terminal().orElseThrow(), question, invocation().disconnected()::isDone);
  }

  /** Resolved now, so that no link which is changed later moves the grant. */
  private Path locate(String path) {
    if (path.isEmpty()) {
      throw new PlinthException("the path is empty. Name a file or a folder.");
    }
    return LinkResolver.resolve(
        path.startsWith("~/")
            ? nest().home().resolve(OsText.path(path.substring(2)))
            : invocation().resolve(path));
  }

  private static void add(
      List<Setting> entries, Key key, String @Nullable [] given, Function<String, String> spell) {
    for (String value : given == null ? new String[0] : given) {
      try {
        entries.add(ProfileText.setting(key, spell.apply(value), "plinth allow"));
      } catch (PlinthException e) {
        throw new PlinthException("cannot allow " + value + ": " + e.getMessage(), e);
      }
    }
  }
}
