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
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an agent asks at its first start, such as whether to trust the folder. The answers land in
 * the private copy, so they are carried from one contained start to the next, and to no other.
 */
final class FirstStartAnswers {
  /** A value in one of the agent's files, by the names that lead to it. */
  private record Field(String file, List<String> names) {
    List<String> inStore() {
      List<String> all = new ArrayList<>(List.of(file));
      all.addAll(names);
      return all;
    }
  }

  private static final String CLAUDE_FIELDS =
      "hasCompletedOnboarding lastOnboardingVersion customApiKeyResponses oauthAccount theme";

  private final Path store;
  private final Path copy;
  private final List<Field> fields = new ArrayList<>();

  /** The folders are those whose trust this run may settle. */
  FirstStartAnswers(Agent agent, Path store, Path copy, List<Path> folders) {
    this.store = store;
    this.copy = copy;
    for (String folder : folders.stream().map(OsText::of).distinct().toList()) {
      switch (agent) {
        case CLAUDE -> add(".claude.json", "projects", folder, "hasTrustDialogAccepted");
        case CODEX -> add("config.toml", "projects", folder, "trust_level");
        case GEMINI -> add("trustedFolders.json", folder);
        case OPENCODE -> {}
      }
    }
    if (agent == Agent.CLAUDE) {
      PathTemplates.words(CLAUDE_FIELDS).forEach(name -> add(".claude.json", name));
      add("settings.json", "skipDangerousModePermissionPrompt");
    } else if (agent == Agent.GEMINI) {
      add("settings.json", "security", "auth", "selectedType");
    }
  }

  /** Fills in what the person's own files leave open. Returns arguments for the agent. */
  List<String> restore() throws IOException {
    Json stored = AgentSettingsFiles.json(store);
    Json toml = new Json();
    for (Field field : fields) {
      Object answer = get(stored, field.inStore());
      Json own = answer == null ? new Json() : read(field);
      if (answer == null
          || !Objects.requireNonNullElse(get(own, field.names()), false).equals(false)) {
        continue;
      }
      if (isToml(field)) {
        put(toml, field.names(), answer);
      } else {
        put(own, field.names(), answer);
        FolderCopy.rewrite(copy.resolve(field.file()), OsText.decode(own.bytes()));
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
    for (Field field : fields) {
      try {
        Object answer = get(read(field), field.names());
        if (answer != null) {
          put(stored, field.inStore(), answer);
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
    fields.add(new Field(file, List.of(names)));
  }

  /** The agent may have left a link there, to a file that it cannot read. */
  private Json read(Field field) {
    Path file = copy.resolve(field.file());
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      return new Json();
    }
    return isToml(field) ? AgentSettingsFiles.toml(file) : AgentSettingsFiles.json(file);
  }

  private static boolean isToml(Field field) {
    return field.file().endsWith(".toml");
  }

  private static @Nullable Object get(Json root, List<String> names) {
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
