package dev.plinth.supervisor.agents.ring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.credentials.Credential;
import dev.plinth.supervisor.features.network.credentials.VariableCredential;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The model's API keys that stay in the supervisor, while the agent gets placeholders. */
final class ModelKeys {
  /** Where each well-known key goes, besides the addresses that the person has given. */
  private static final Map<String, String> USUAL_HOSTS =
      Map.of(
          "ANTHROPIC_API_KEY", "api.anthropic.com",
          "ANTHROPIC_AUTH_TOKEN", "api.anthropic.com",
          "OPENAI_API_KEY", "api.openai.com",
          "CODEX_API_KEY", "api.openai.com",
          "GEMINI_API_KEY", "generativelanguage.googleapis.com",
          "GOOGLE_GENERATIVE_AI_API_KEY", "generativelanguage.googleapis.com",
          "OPENROUTER_API_KEY", "openrouter.ai",
          "OPENCODE_API_KEY", "opencode.ai");

  /** Claude Code knows a key by this many of its last characters. */
  private static final int TAIL = 20;

  private final List<Credential> credentials = new ArrayList<>();
  private final Map<String, String> values = new LinkedHashMap<>();

  /** The agent gets the real value of the variables that are {@code passed} by name. */
  ModelKeys(ModelAccess access, List<String> passed) {
    access
        .ownVariables()
        .forEach(
            (name, value) -> {
              List<String> urls = access.servers().urlsFor(name);
              boolean known = USUAL_HOSTS.containsKey(name) || !urls.isEmpty();
              if (known
                  && !value.isBlank()
                  && !passed.contains(name)
                  && urls.stream().allMatch(ModelKeys::takesSecrets)) {
                add(name, value.strip(), urls);
              }
            });
  }

  List<Credential> credentials() {
    return List.copyOf(credentials);
  }

  /** By variable. */
  Map<String, String> placeholders() {
    Map<String, String> placeholders = new LinkedHashMap<>(values);
    placeholders.replaceAll((name, value) -> placeholder(name));
    return placeholders;
  }

  /** Makes the person's yes or no to Claude Code's "use this API key?" hold for the placeholder. */
  void carryApproval(Path claudeJson) throws IOException {
    String name = "ANTHROPIC_API_KEY";
    String key = values.get(name);
    if (key == null) {
      return;
    }
    // Keys are ASCII, and this keeps every other byte as it is at the least cost.
    String text = new String(FolderCopy.contentOf(claudeJson), ISO_8859_1);
    if (text.contains(quotedTail(key))) {
      String carried = text.replace(quotedTail(key), quotedTail(placeholder(name)));
      FolderCopy.rewrite(claudeJson, carried.getBytes(ISO_8859_1));
    }
  }

  private void add(String name, String value, List<String> urls) {
    List<Endpoint> hosts =
        Stream.concat(
                Stream.ofNullable(USUAL_HOSTS.get(name)).map(host -> new Endpoint(host, 443)),
                urls.stream().map(Endpoint::ofUrl))
            .toList();
    values.put(name, value);
    credentials.add(
        new VariableCredential(
            new CredentialEntry(name, hosts, List.of()), placeholder(name), () -> value));
  }

  /** The proxy puts no secret into plain HTTP that leaves this machine. */
  private static boolean takesSecrets(String url) {
    return url.startsWith("https://") || Endpoint.ofUrl(url).isLocal();
  }

  /** The same at every start, since agents remember answers by it. Only the ring's is swapped. */
  private static String placeholder(String name) {
    return "plinth-placeholder-for-" + name;
  }

  private static String quotedTail(String key) {
    return '"' + key.substring(Math.max(0, key.length() - TAIL)) + '"';
  }
}
