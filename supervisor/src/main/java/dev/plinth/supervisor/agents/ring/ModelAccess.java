package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.supervisor.agents.hooks.AgentSettingsFiles;
import dev.plinth.supervisor.base.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The servers and keys that the agent gets and its commands do not. They come from the person's
 * variables, settings and arguments, and never from a project.
 */
final class ModelAccess {
  private static final Pattern ADDRESS_FIELD = Pattern.compile("(?i).*base_?url|(http)?url");
  private static final Pattern KEY_FIELD = Pattern.compile("env_key|bearer_token_env_var");
  static final Pattern KEY_REFERENCE = Pattern.compile("\\{env:(\\w+)}");

  /** Codex takes settings as arguments too. */
  static final Pattern ASSIGNMENT =
      Pattern.compile("(\\w*base_url|env_key)\\s*=\\s*[\"']?([^\\s\"',}]+)");

  /** The rest of .claude.json is what Claude Code has cached or counted. */
  private static final List<List<String>> CLAUDE_SETTINGS =
      List.of(List.of("env"), List.of("mcpServers"), List.of("projects", "*", "mcpServers"));

  private final Set<String> hosts = new LinkedHashSet<>();
  private final ModelServers servers;
  private final List<String> keys;
  private final List<String> addresses;
  private final Map<String, String> environment;
  private final Map<String, String> configured = new LinkedHashMap<>();

  ModelAccess(
      AgentDescription agent, Path folder, Map<String, String> environment, List<String> words) {
    this.environment = environment;
    keys = new ArrayList<>(agent.keys());
    addresses = agent.addresses();
    servers = new ModelServers(environment);
    agent.hosts().forEach(host -> hosts.add(host + ":443"));
    for (String name : agent.settings()) {
      Json settings = read(folder.resolve(name));
      settings.fields().forEach(this::search);
      servers.addSettings(settings);
      if (settings.fields().get("env") instanceof Json variables) {
        variables.fields().keySet().forEach(each -> configured.put(each, variables.text(each)));
      }
    }
    for (int i = 1; i < words.size(); i++) {
      if (List.of("-c", "--config").contains(words.get(i - 1))) {
        ASSIGNMENT.matcher(words.get(i)).results().forEach(it -> search(it.group(1), it.group(2)));
        servers.addArgument(words.get(i));
      }
    }
    environment.forEach(
        (name, value) -> {
          if (matches(addresses, name)) {
            addServer(value);
          }
        });
    for (Map<String, String> variables : List.of(environment, configured)) {
      variables.forEach(
          (name, value) -> {
            if (matches(addresses, name)) {
              servers.addAddress(name, value);
            }
          });
    }
  }

  List<String> hosts() {
    return List.copyOf(hosts);
  }

  ModelServers servers() {
    return servers;
  }

  /** The person's variables that only the agent gets. */
  Map<String, String> ownVariables() {
    Map<String, String> own = new LinkedHashMap<>(environment);
    own.keySet().removeIf(name -> !matches(keys, name) && !matches(addresses, name));
    return own;
  }

  /** The person's other variables, and those that their settings give to commands. */
  Map<String, String> otherVariables() {
    Map<String, String> others = new LinkedHashMap<>(environment);
    others.putAll(configured);
    others.keySet().removeIf(name -> matches(keys, name) || matches(addresses, name));
    return others;
  }

  private static Json read(Path file) {
    if (file.endsWith(PrivateSettings.CLAUDE_STATE)) {
      return AgentSettingsFiles.jsonParts(file, CLAUDE_SETTINGS);
    }
    return OsText.of(file).endsWith(".toml")
        ? AgentSettingsFiles.toml(file)
        : AgentSettingsFiles.json(file);
  }

  private void search(String name, Object value) {
    if (value instanceof Json object) {
      object.fields().forEach(this::search);
    } else if (value instanceof String text) {
      Matcher reference = KEY_REFERENCE.matcher(text);
      if (ADDRESS_FIELD.matcher(name).matches()) {
        addServer(
            reference.replaceAll(
                found -> Matcher.quoteReplacement(environment.getOrDefault(found.group(1), ""))));
      } else if (KEY_FIELD.matcher(name).matches() && text.matches("\\w+")) {
        keys.add(text);
      } else if (name.equals("apiKey") && reference.matches()) {
        keys.add(reference.group(1));
      }
    }
  }

  private void addServer(String url) {
    try {
      if (url.startsWith("http://") || url.startsWith("https://")) {
        hosts.add(Endpoint.ofUrl(url).toString());
      }
    } catch (PlinthException | IllegalArgumentException malformed) {
      // It is not granted, and the agent itself says what is wrong with it.
    }
  }

  private static boolean matches(List<String> globs, String name) {
    return globs.stream().anyMatch(glob -> Glob.matches(glob, name));
  }
}
