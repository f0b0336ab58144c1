package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.floor.AgentState;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.agents.hooks.Agent;
import dev.plinth.supervisor.agents.hooks.Installation;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One run's copy of an agent's settings, with Plinth's hook in it. Only that run loads the copy, so
 * whatever the agent writes there, a later start does not run it.
 */
final class PrivateSettings implements AutoCloseable {
  static final String CLAUDE_STATE = ".claude.json";

  private final Agent agent;
  private final Nest nest;
  private final Map<String, String> environment;
  private final Path parent;
  private final CopySlot slot;
  private final FirstStartAnswers answers;
  private final List<FolderCopy> copies = new ArrayList<>();

  /** The project is the workspace, and the folder where the agent starts. */
  PrivateSettings(Agent agent, Nest nest, Map<String, String> environment, List<Path> project)
      throws IOException {
    this.agent = agent;
    this.nest = nest;
    this.environment = environment;
    List<AgentFolder> folders = AgentDescription.of(agent).folders();
    Path first = folders.get(0).real(nest.home(), environment);
    parent = LinkResolver.resolve(first.resolve(FolderCopy.COPIES));
    folders.forEach(folder -> folder.base(nest.home(), environment));
    slot = CopySlot.take(parent);
    for (AgentFolder folder : folders) {
      Path base = folders.size() == 1 ? slot.folder() : slot.folder().resolve(folder.variable());
      copies.add(new FolderCopy(folder, nest.home(), environment, base));
    }
    answers = new FirstStartAnswers(agent, parent.resolve("answers.json"), folder(), project);
  }

  /** Makes the copy, and returns the arguments that go with it. */
  List<String> make(Distribution distribution, String limits, AgentArguments arguments)
      throws IOException {
    for (FolderCopy copy : copies) {
      copy.make(databases());
    }
    if (keepsStateInHome()) {
      // With the variable set, it looks for this file in its folder.
      Files.deleteIfExists(folder().resolve(CLAUDE_STATE));
      FolderCopy.show(nest.home().resolve(CLAUDE_STATE), folder());
    }
    Path instructions = folder().resolve(AgentDescription.of(agent).instructions());
    String own = OsText.decode(FolderCopy.contentOf(instructions));
    FolderCopy.rewrite(instructions, OsText.encode(own + "\n\n" + limits));

    Map<String, String> moved = new LinkedHashMap<>(environment);
    moved.putAll(variables());
    Installation hook = new Installation(agent, nest, distribution, moved);
    if (!hook.file().startsWith(slot.folder())) {
      throw new IOException(OsText.of(hook.file()) + " is not a file of at most 64 MiB");
    }
    boolean unwatched = agent == Agent.CLAUDE && arguments.printsOnlyAnswer();
    FolderCopy.rewrite(
        hook.file(),
        OsText.encode(unwatched ? withoutCommandDiffs(hook.installed()) : hook.installed()));
    return agent == Agent.CODEX
        ? CodexHookTrust.arguments(settingsCopy().real, folder())
        : List.of();
  }

  /**
   * Adds what earlier contained starts answered, and returns the arguments that go with it. From
   * here on the copy is not the person's word alone, so no right may be read from it.
   */
  List<String> restoreAnswers() throws IOException {
    return answers.restore();
  }

  /**
   * Claude Code has git compare the workspace around each command that it cannot tell to be a read,
   * and so around every rewritten one. Any setting of the person's outranks this one.
   */
  private static String withoutCommandDiffs(String settings) {
    String key = "\"bashEditDiffEnabled\"";
    // The hook is in it, so it is an object with a member.
    return settings.contains(key) ? settings : settings.replaceFirst("\\{", "{" + key + ": false,");
  }

  /** Makes a failure name the person's files, since their copies are about to go. */
  PlinthException aboutOriginals(PlinthException failure) {
    String message = String.valueOf(failure.getMessage());
    if (keepsStateInHome()) {
      message =
          message.replace(
              OsText.of(folder().resolve(CLAUDE_STATE)),
              OsText.of(nest.home().resolve(CLAUDE_STATE)));
    }
    for (FolderCopy copy : copies) {
      message = message.replace(OsText.of(copy.copy) + "/", OsText.of(copy.real) + "/");
    }
    return new PlinthException(message, failure);
  }

  /** The copy of the folder that holds the agent's settings. */
  Path folder() {
    return settingsCopy().copy;
  }

  /** Holds databases and checkpoints, which can name code to run. Only contained starts open it. */
  Path databases() {
    return Nest.createPrivate(parent.resolve("databases"));
  }

  /** What points the agent at the copy. */
  Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>();
    copies.forEach(copy -> variables.put(copy.folder.variable(), OsText.of(copy.base)));
    return variables;
  }

  /** The agent's rights to its own files, and to read those given. */
  AgentState state(List<Path> alsoReadable) {
    List<Path> own = new ArrayList<>(List.of(databases()));
    List<Path> readable = new ArrayList<>(alsoReadable);
    readable.add(parent);
    for (FolderCopy copy : copies) {
      own.add(copy.copy);
      readable.add(copy.real);
    }
    return new AgentState(
        own,
        copies.stream().flatMap(FolderCopy::kept).toList(),
        copies.stream().flatMap(FolderCopy::closed).toList(),
        readable);
  }

  /** No process of the run may be left. */
  void writeBack() throws IOException {
    for (FolderCopy copy : copies) {
      copy.writeBack();
    }
    answers.save();
  }

  @Override
  public void close() throws IOException {
    try (slot) {
      for (FolderCopy copy : copies) {
        copy.empty();
      }
    }
  }

  private boolean keepsStateInHome() {
    return agent == Agent.CLAUDE && environment.getOrDefault("CLAUDE_CONFIG_DIR", "").isEmpty();
  }

  private FolderCopy settingsCopy() {
    return copies.get(agent == Agent.OPENCODE ? 1 : 0);
  }
}
