package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.session.Workspaces;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent that was started in one folder takes its settings from.
 *
 * @param system the root of the filesystem, below which administrators' files lie
 */
public record AgentSettings(
    Agent agent, Path system, Path home, Path start, Map<String, String> environment) {
  /** One source of settings. A value of the wrong type throws, since it may be meant to deny. */
  record Layer(String source, Json json) {
    static Layer ofJson(Path file) {
      return new Layer(OsText.of(file), AgentSettingsFiles.json(file));
    }

    static Layer ofToml(Path file) {
      return new Layer(OsText.of(file), AgentSettingsFiles.toml(file));
    }

    @Nullable Object get(String... names) {
      Object value = json;
      for (String name : names) {
        if (value == null) {
          return null;
        }
        if (!(value instanceof Json object)) {
          throw unusable("what should hold \"" + name + "\" is not an object");
        }
        value = object.fields().get(name);
      }
      return value;
    }

    /** A list, of which a lone value is the only element. */
    <T> List<T> list(Class<T> type, String... names) {
      Object value = get(names);
      List<?> all =
          value == null ? List.of() : value instanceof List<?> list ? list : List.of(value);
      if (!all.stream().allMatch(type::isInstance)) {
        throw unusable(String.join(".", names) + " holds a value of the wrong type");
      }
      return all.stream().map(type::cast).toList();
    }

    List<Layer> tables(String... names) {
      return list(Json.class, names).stream().map(table -> new Layer(source, table)).toList();
    }

    PlinthException unusable(String why) {
      return AgentSettingsFiles.unusable(source, why);
    }
  }

  public AgentSettings(Agent agent, Path home, Path start, Map<String, String> environment) {
    this(agent, Objects.requireNonNull(start.getRoot()), home, start, environment);
  }

  /** The folder of the person's own settings. */
  Path own() {
    Path folder = Objects.requireNonNull(agent.settings(home, environment).getParent());
    return agent == Agent.OPENCODE ? Objects.requireNonNull(folder.getParent()) : folder;
  }

  /** The repository's root and each folder from there to the start. */
  List<Path> project() {
    Path real = LinkResolver.resolve(start);
    Path root = Files.isDirectory(real) ? Workspaces.choose(real, null) : real;
    List<Path> folders = new ArrayList<>();
    for (Path at = real; at != null && at.startsWith(root); at = at.getParent()) {
      folders.add(0, at);
    }
    return folders;
  }

  Path managed() {
    boolean mac = HostSystem.MACOS.isCurrent();
    String support = "Library/Application Support/";
    return system.resolve(
        switch (agent) {
          case CLAUDE -> mac ? support + "ClaudeCode" : "etc/claude-code";
          case CODEX -> "etc/codex";
          case GEMINI -> mac ? support + "GeminiCli" : "etc/gemini-cli";
          case OPENCODE -> mac ? support + "opencode" : "etc/opencode";
        });
  }

  /** The files as they are now. A later one outranks an earlier. */
  List<Layer> layers() {
    return switch (agent) {
      case CLAUDE -> claude().stream().map(Layer::ofJson).toList();
      case CODEX -> codex().stream().map(Layer::ofToml).toList();
      case GEMINI -> gemini().stream().map(Layer::ofJson).toList();
      case OPENCODE -> opencode();
    };
  }

  private List<Path> claude() {
    List<Path> files = new ArrayList<>(List.of(own().resolve("settings.json")));
    files.addAll(within(project(), ".claude/settings.json", ".claude/settings.local.json"));
    files.add(managed().resolve("managed-settings.json"));
    files.addAll(AgentSettingsFiles.list(managed().resolve("managed-settings.d"), ".json"));
    files.add(own().resolve("remote-settings.json"));
    return files;
  }

  private List<Path> codex() {
    List<Path> files = within(List.of(managed(), own()), "config.toml");
    files.addAll(within(project(), ".codex/config.toml"));
    files.addAll(within(List.of(managed()), "managed_config.toml", "requirements.toml"));
    return files;
  }

  private List<Path> gemini() {
    Path last = named("GEMINI_CLI_SYSTEM_SETTINGS_PATH", managed().resolve("settings.json"));
    return List.of(
        named("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", last.resolveSibling("system-defaults.json")),
        own().resolve("settings.json"),
        start.resolve(".gemini/settings.json"),
        last);
  }

  private List<Layer> opencode() {
    String[] names = {"opencode.json", "opencode.jsonc"};
    List<Path> files = within(List.of(own()), "config.json", names[0], names[1]);
    if (!variable("OPENCODE_CONFIG").isEmpty()) {
      files.add(named("OPENCODE_CONFIG", start));
    }
    List<Path> folders = project();
    List<Path> dotted = within(folders, ".opencode");
    Collections.reverse(dotted);
    folders.addAll(dotted);
    folders.add(home.resolve(".opencode"));
    if (!variable("OPENCODE_CONFIG_DIR").isEmpty()) {
      folders.add(named("OPENCODE_CONFIG_DIR", start));
    }
    files.addAll(within(folders, names));
    List<Layer> layers = new ArrayList<>(files.stream().map(Layer::ofJson).toList());
    String content = "OPENCODE_CONFIG_CONTENT";
    layers.add(new Layer(content, AgentSettingsFiles.json(content, variable(content))));
    within(List.of(managed()), names).forEach(file -> layers.add(Layer.ofJson(file)));
    String permission = "OPENCODE_PERMISSION";
    Json rules = AgentSettingsFiles.json(permission, variable(permission));
    layers.add(new Layer(permission, new Json().put("permission", rules)));
    return layers;
  }

  String variable(String name) {
    return environment.getOrDefault(name, "");
  }

  /** The path that a variable names, or else the usual one. */
  Path named(String variable, Path usual) {
    return variable(variable).isEmpty() ? usual : locate(variable(variable));
  }

  Path locate(String path) {
    return path.startsWith("~/")
        ? home.resolve(OsText.path(path.substring(2)))
        : start.resolve(OsText.path(path));
  }

  static List<Path> within(List<Path> folders, String... names) {
    List<Path> files = new ArrayList<>();
    folders.forEach(folder -> Stream.of(names).map(folder::resolve).forEach(files::add));
    return files;
  }
}
