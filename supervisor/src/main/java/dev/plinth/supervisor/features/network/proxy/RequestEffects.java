package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells requests that only read from those that may change a service. In doubt, it is a change. */
public final class RequestEffects {
  private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS");
  private static final List<String> OVERRIDES =
      List.of("X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override");
  private static final Pattern AUDIT =
      Pattern.compile(".*/-/npm/v1/security/(advisories/bulk|audits|audits/quick)");

  /** Looked for in strings and comments too, so that no server can parse the text another way. */
  private static final Pattern MUTATION = Pattern.compile("(?<![A-Za-z_])mutation(?!\\w)");

  private static final Set<String> GRAPHQL_FIELDS = Set.of("query", "variables", "operationName");

  private RequestEffects() {}

  public static boolean onlyReads(SeenRequest request) {
    String path = request.pathWithoutQuery();
    String query = queryOf(request);
    if (overridesMethod(request)) {
      return false;
    }
    if (SAFE_METHODS.contains(request.method())) {
      return request.body().length == 0
          && !(path.toLowerCase(Locale.ROOT).contains("graphql") && MUTATION.matcher(query).find());
    }
    if (!request.method().equals("POST") || !query.isEmpty() || !request.hasPlainPath()) {
      return false;
    }
    if (path.endsWith("/git-upload-pack")) {
      return hasType(request, "application/x-git-upload-pack-request") && isGitRequest(request);
    }
    if (path.endsWith("/info/lfs/objects/batch")) {
      return json(request).path("operation").asText().equals("download");
    }
    return path.endsWith("/graphql") ? isQuery(request) : AUDIT.matcher(path).matches();
  }

  /** Whether it asks the server to treat it as a request of another method. */
  public static boolean overridesMethod(SeenRequest request) {
    return OVERRIDES.stream().anyMatch(request.headers()::contains)
        || queryOf(request).matches("(?is).*[?&;][_.$ ]+(http)?method=.*");
  }

  private static String queryOf(SeenRequest request) {
    String query = request.path().substring(request.pathWithoutQuery().length());
    return URLDecoder.decode(query.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }

  /** It starts with the length of a packet, unless git has compressed it. */
  private static boolean isGitRequest(SeenRequest request) {
    String start = new String(request.body(), 0, Math.min(4, request.body().length), ISO_8859_1);
    return start.matches("\\p{XDigit}{4}") || start.startsWith("\u001f\u008b");
  }

  private static boolean isQuery(SeenRequest request) {
    JsonNode body = json(request);
    return hasType(request, "application/json")
        && body.path("query").isTextual()
        && body.properties().stream().allMatch(field -> GRAPHQL_FIELDS.contains(field.getKey()))
        && !MUTATION.matcher(body.path("query").asText()).find();
  }

  private static boolean hasType(SeenRequest request, String type) {
    List<String> given = request.headers().getAll(HttpHeaderNames.CONTENT_TYPE);
    return given.size() == 1 && given.get(0).matches("(?i)" + type + "( *; *charset=utf-8)?");
  }

  private static JsonNode json(SeenRequest request) {
    if (request.whole() && !request.headers().contains(HttpHeaderNames.CONTENT_ENCODING)) {
      try {
        return StrictJson.READER.readTree(new String(request.body(), UTF_8));
      } catch (IOException malformed) {
        // It is no read, then.
      }
    }
    return StrictJson.READER.missingNode();
  }

  /** Loaded at the first body that needs it. */
  private static final class StrictJson {
    static final JsonMapper READER =
        JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
  }
}
