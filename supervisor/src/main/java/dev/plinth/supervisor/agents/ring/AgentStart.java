package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.floor.AgentState;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.agents.hooks.Agent;
import dev.plinth.supervisor.agents.hooks.HostedAgent;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.ledger.LedgerReader;
import dev.plinth.supervisor.session.AgentRingCall;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import dev.plinth.supervisor.session.Streams;
import dev.plinth.supervisor.session.Supervisor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs an agent in a session of its own, and tells the person afterwards what it did. */
public record AgentStart(
    Supervisor supervisor,
    Nest nest,
    Distribution distribution,
    AgentArguments arguments,
    AgentClient client,
    Caller person) {

  private static final Set<String> BROKER_TIERS = Set.of("full", "landlock");

  /** The refusal for a host that cannot keep an agent and its commands apart. */
  public static PlinthException unsupported(Agent agent) {
    return new PlinthException(
        ("`plinth agent` needs Linux in the full or landlock tier, so nothing ran. Use the hook here:"
                + " `plinth install %s`. `plinth doctor` names the fix for a better tier.")
            .formatted(agent.label()));
  }

  /** Returns the agent's exit status. */
  public int run(SessionOptions options, Streams streams) {
    arguments.refuseOwnSandbox();
    arguments.refuseOwnWorktree();
    Session session = supervisor.openForAgent(withAddedDirectories(options), start());
    int status;
    try (session;
        AgentRingCall call = AgentRingCall.announce(session)) {
      if (!BROKER_TIERS.contains(session.guarantees().tier())) {
        throw unsupported(agent());
      }
      AgentProgram program = AgentProgram.find(agent(), person.environment());
      try (PrivateSettings settings =
          new PrivateSettings(agent(), nest, person.environment(), project(session))) {
        // The copy is read and removed only when nothing that could change it still runs.
        try (session;
            call) {
          status = run(session, call, program, settings, streams);
        } catch (PlinthException e) {
          throw settings.aboutOriginals(e);
        }
        writeBack(settings);
      } catch (IOException e) {
        throw new PlinthException(
            "cannot keep a private copy of %s's settings (%s). Check the permissions of that path, and that its disk is not full."
                .formatted(agent().label(), e),
            e);
      }
    }
    ExitSummary.of(session, new LedgerReader(nest)).forEach(this::say);
    return status;
  }

  private int run(
      Session session,
      AgentRingCall call,
      AgentProgram program,
      PrivateSettings settings,
      Streams streams)
      throws IOException {
    AgentDescription description = AgentDescription.of(agent());
    AgentState state = settings.state(readable(session, program));
    call.expect(start(), state);
    session.profile().notices().forEach(this::say);
    List<String> argv = new ArrayList<>(List.of(OsText.of(program.file())));
    argv.addAll(settings.make(distribution, session.limitsText(), arguments));
    ModelAccess access =
        new ModelAccess(description, settings.folder(), person.environment(), arguments.words());
    ModelKeys keys = new ModelKeys(access, session.profile().texts(Key.PASS_VARIABLES));
    argv.addAll(settings.restoreAnswers());
    if (agent() == Agent.CLAUDE) {
      keys.carryApproval(settings.folder().resolve(PrivateSettings.CLAUDE_STATE));
    }
    argv.addAll(description.arguments());
    argv.addAll(arguments.words());
    Map<String, String> environment = access.otherVariables();
    boolean dialog = arguments.allowsDialog() && !person.approver().equals(Approver.NOBODY);
    AtomicBoolean skippedHook = new AtomicBoolean();
    // A command that the model runs in the ring could stage a dialog that nobody sees.
    HostedAgent hosted =
        new HostedAgent(
            session, start(), dialog, asked -> !skippedHook.get() && client.keyPressedSince(asked));
    ContainedAgent ring =
        new ContainedAgent(
            description,
            agent().label() + " (its own tools)",
            argv,
            state,
            settings,
            access,
            keys,
            nextToolCall -> client.channel(hosted, environment, nextToolCall),
            skippedHook);
    // The screen is the agent's: no question and no notice goes there.
    Caller silent =
        new Caller(
            person.directory(),
            environment,
            person.umask(),
            Approver.NOBODY,
            false,
            notice -> {},
            person.control());
    CallResult result = call.run(silent, ring, streams);
    String message = result.outcome().message();
    if (message != null) {
      say(message);
    }
    if (skippedHook.get()) {
      say(
          agent().label()
              + " ran commands without its hook. They were contained, but with the agent's own login"
              + " and hosts, and Plinth did not decide them one by one. Remove the flag or setting"
              + " that turns hooks off.");
    }
    return result.exitStatus();
  }

  private void writeBack(PrivateSettings settings) {
    try {
      settings.writeBack();
    } catch (IOException | PlinthException e) {
      say(
          "the agent's new login or answers were not saved (%s). Set them outside Plinth."
              .formatted(String.valueOf(e.getMessage()).lines().findFirst().orElse("")));
    }
  }

  private SessionOptions withAddedDirectories(SessionOptions options) {
    List<Setting> grants = new ArrayList<>();
    for (String word : arguments.addedDirectories()) {
      Path folder = person.directory().resolve(OsText.path(word));
      if (!word.isEmpty() && Files.isDirectory(folder)) {
        String path = OsText.of(LinkResolver.resolve(folder));
        grants.add(
            new Setting(
                Key.WRITE, path, '"' + path + '"', Setting.Layer.FLAG, "the agent's arguments"));
      }
    }
    return new SessionOptions(
        options.directory(),
        options.environment(),
        options.workspace(),
        options.profile(),
        options.mode(),
        false,
        grants);
  }

  private List<Path> readable(Session session, AgentProgram program) {
    List<Path> readable = new ArrayList<>(List.of(program.installation()));
    for (Path folder : project(session)) {
      for (String name : AgentDescription.of(agent()).projectSettings()) {
        readable.add(folder.resolve(name));
      }
    }
    return readable;
  }

  private Path start() {
    return LinkResolver.resolve(person.directory());
  }

  private List<Path> project(Session session) {
    return List.of(session.workspace(), start());
  }

  private Agent agent() {
    return arguments.agent();
  }

  private void say(String text) {
    person.notices().accept("plinth: " + SafeText.line(text));
  }
}
