package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.PathTemplates;
import dev.plinth.supervisor.agents.hooks.Agent;
import dev.plinth.supervisor.agents.hooks.AgentSettingsFiles;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an agent asks at its first start, such as whether to trust the folder. The answers land in
 * the private copy, so they are carried from one contained start to the next, and to no other.
 */
final class FirstStartAnswers {
  private static final String CLAUDE_FIELDS =
      "hasCompletedOnboarding lastOnboardingVersion customApiKeyResponses oauthAccount theme";

  private final Path store;
  private final Path copy;

  /** By file, the names that lead to each answer. */
  private final Map<String, List<List<String>>> fields = new LinkedHashMap<>();

  /** The folders are those whose trust this run may settle. */
  FirstStartAnswers(Agent agent, Path store, Path copy, List<Path> folders) {
    this.store = store;
    this.copy = copy;
    for (String folder : folders.stream().map(OsText::of).distinct().toList()) {
      switch (agent) {
        case CLAUDE ->
            add(PrivateSettings.CLAUDE_STATE, "projects", folder, "hasTrustDialogAccepted");
        case CODEX -> add("config.toml", "projects", folder, "trust_level");
        case GEMINI -> add("trustedFolders.json", folder);
        case OPENCODE -> {}
      }
    }
    if (agent == Agent.CLAUDE) {
      PathTemplates.words(CLAUDE_FIELDS).forEach(name -> add(PrivateSettings.CLAUDE_STATE, name));
      add("settings.json", "skipDangerousModePermissionPrompt");
    } else if (agent == Agent.GEMINI) {
      add("settings.json", "security", "auth", "selectedType");
    }
  }

  /** Fills in what the person's own files leave open. Returns arguments for the agent. */
  List<String> restore() throws IOException {
    Json stored = AgentSettingsFiles.json(store);
    Json toml = new Json();
    for (String file : fields.keySet()) {
      Map<List<String>, Object> open = openAnswers(file, stored.fields().get(file));
      if (isToml(file)) {
        open.forEach((names, answer) -> put(toml, names, answer));
      } else if (!open.isEmpty()) {
        Json own = isPlain(file) ? AgentSettingsFiles.largeJson(copy.resolve(file)) : new Json();
        open.forEach((names, answer) -> put(own, names, answer));
        FolderCopy.rewrite(copy.resolve(file), own.bytes());
      }
    }
    return toml.fields().entrySet().stream()
        .flatMap(
            each -> List.of("-c", each.getKey() + "=" + InlineToml.of(each.getValue())).stream())
        .toList();
  }

  /** No process of the run may be left. */
  void save() throws IOException {
    Json stored = AgentSettingsFiles.json(store);
    String before = stored.toString();
    for (Map.Entry<String, List<List<String>>> file : fields.entrySet()) {
      try {
        Json given = read(file.getKey());
        for (List<String> names : file.getValue()) {
          Object answer = get(given, names);
          if (answer != null) {
            put(stored, Stream.concat(Stream.of(file.getKey()), names.stream()).toList(), answer);
          }
        }
      } catch (PlinthException damaged) {
        // The agent will ask that again.
      }
    }
    if (!stored.toString().equals(before)) {
      AtomicFile.replace(store, draft -> Files.write(draft, stored.bytes()));
    }
  }

  private void add(String file, String... names) {
    fields.computeIfAbsent(file, none -> new ArrayList<>()).add(List.of(names));
  }

  /** The stored answers for a file, without those that the file itself gives. */
  private Map<List<String>, Object> openAnswers(String file, @Nullable Object stored) {
    Map<List<String>, Object> open = new LinkedHashMap<>();
    Json own = stored == null ? new Json() : read(file);
    for (List<String> names : fields.getOrDefault(file, List.of())) {
      Object answer = get(stored, names);
      Object given = get(own, names);
      if (answer != null && (given == null || given.equals(false)) && !answer.equals(given)) {
        open.put(names, answer);
      }
    }
    return open;
  }

  private Json read(String file) {
    if (!isPlain(file)) {
      return new Json();
    }
    return isToml(file)
        ? AgentSettingsFiles.toml(copy.resolve(file))
        : AgentSettingsFiles.jsonParts(copy.resolve(file), fields.getOrDefault(file, List.of()));
  }

  /** The agent may have left a link there, to a file that it cannot read. */
  private boolean isPlain(String file) {
    return Files.isRegularFile(copy.resolve(file), LinkOption.NOFOLLOW_LINKS);
  }

  private static boolean isToml(String file) {
    return file.endsWith(".toml");
  }

  private static @Nullable Object get(@Nullable Object root, List<String> names) {
    Object value = root;
    for (String name : names) {
      value = value instanceof Json object ? object.fields().get(name) : null;
    }
    return value;
  }

  private static void put(Json root, List<String> names, Object value) {
    Json parent = root;
    for (String name : names.subList(0, names.size() - 1)) {
      Json child = parent.fields().get(name) instanceof Json known ? known : new Json();
      parent.put(name, child);
      parent = child;
    }
    parent.put(names.get(names.size() - 1), value);
  }
}
