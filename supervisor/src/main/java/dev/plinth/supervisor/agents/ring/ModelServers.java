package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Json;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which address the person has given for which key. One provider's key is not for another. */
final class ModelServers {
  private static final String OPENAI = "openai";

  /** The variables in which agents look for a well-known provider's key. */
  private static final Map<String, List<String>> USUAL_KEYS =
      Map.of(
          "anthropic",
          List.of("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
          OPENAI,
          List.of("OPENAI_API_KEY", "CODEX_API_KEY"),
          "google",
          List.of("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
          "openrouter",
          List.of("OPENROUTER_API_KEY"),
          "opencode",
          List.of("OPENCODE_API_KEY"));

  private static final Pattern PROVIDER_ARGUMENT =
      Pattern.compile("\\s*model_providers\\.\"?([\\w-]+)");

  private record Provider(Set<String> keys, Set<String> urls) {}

  private final Map<String, Provider> providers = new HashMap<>();
  private final Map<String, String> environment;

  ModelServers(Map<String, String> environment) {
    this.environment = environment;
  }

  List<String> urlsFor(String key) {
    return providers.values().stream()
        .filter(provider -> provider.keys().contains(key))
        .flatMap(provider -> provider.urls().stream())
        .filter(ModelServers::isWebAddress)
        .toList();
  }

  /** A variable or setting whose name begins with its provider's, such as OPENAI_BASE_URL. */
  void addAddress(String name, String url) {
    Provider provider = provider(name);
    provider.keys().addAll(usualKeys(name.split("_", 2)[0].toLowerCase(Locale.ROOT)));
    provider.urls().add(url);
  }

  void addSettings(Json settings) {
    if (settings.fields().get("openai_base_url") instanceof String url) {
      addAddress("openai_base_url", url);
    }
    for (String table : List.of("model_providers", "provider")) {
      if (settings.fields().get(table) instanceof Json all) {
        all.fields().forEach((id, fields) -> addField(provider(id), id, fields));
        all.fields().keySet().stream()
            .filter(id -> provider(id).keys().isEmpty())
            .forEach(id -> provider(id).keys().addAll(usualKeys(id)));
      }
    }
  }

  /** One of Codex's settings on the command line. */
  void addArgument(String word) {
    Matcher id = PROVIDER_ARGUMENT.matcher(word);
    boolean ofProvider = id.lookingAt();
    for (MatchResult setting : ModelAccess.ASSIGNMENT.matcher(word).results().toList()) {
      if (ofProvider) {
        addField(provider(id.group(1)), setting.group(1), setting.group(2));
      } else {
        addAddress(setting.group(1), setting.group(2));
      }
    }
    if (ofProvider && word.matches("(?s).*requires_openai_auth\\s*=\\s*true.*")) {
      provider(id.group(1)).keys().addAll(usualKeys(OPENAI));
    }
  }

  private void addField(Provider provider, String name, Object value) {
    if (value instanceof Json object) {
      // Each value of env_http_headers names a variable.
      object
          .fields()
          .forEach(
              (inner, each) ->
                  addField(provider, name.equals("env_http_headers") ? "env_key" : inner, each));
    } else if (value instanceof List<?> list) {
      list.forEach(each -> addField(provider, name, each));
    } else if (name.equals("requires_openai_auth") && Boolean.TRUE.equals(value)) {
      provider.keys().addAll(usualKeys(OPENAI));
    } else if (value instanceof String text) {
      Matcher reference = ModelAccess.KEY_REFERENCE.matcher(text);
      if (name.matches("base_url|baseURL")) {
        provider
            .urls()
            .add(
                reference.replaceAll(
                    found ->
                        Matcher.quoteReplacement(environment.getOrDefault(found.group(1), ""))));
      } else if (name.matches("env(_key)?")) {
        provider.keys().add(text);
      } else if (name.matches("(?i)authorization|.*key")) {
        reference.results().forEach(found -> provider.keys().add(found.group(1)));
      }
    }
  }

  private Provider provider(String id) {
    return providers.computeIfAbsent(
        id, unused -> new Provider(new LinkedHashSet<>(), new LinkedHashSet<>()));
  }

  private static List<String> usualKeys(String provider) {
    return USUAL_KEYS.getOrDefault(provider, List.of());
  }

  private static boolean isWebAddress(String url) {
    try {
      Endpoint.ofUrl(url);
      return url.startsWith("http://") || url.startsWith("https://");
    } catch (PlinthException | IllegalArgumentException malformed) {
      return false;
    }
  }
}
