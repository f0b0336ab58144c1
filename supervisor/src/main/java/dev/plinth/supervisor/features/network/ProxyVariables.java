package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.HostSystem;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes tools use the call's proxy unconfigured, and hides the caller's own proxy from them. */
final class ProxyVariables {
  private static final List<String> STANDARD =
      List.of("http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY");

  /** Loopback is the session's own, so its servers are reached directly. */
  private static final String DIRECT = "localhost,.localhost,127.0.0.1,127.0.0.0/8,::1,0.0.0.0";

  private static final String JAVA_DIRECT = "localhost|*.localhost|127.*|[::1]|0.0.0.0";
  private static final List<String> JAVA_OPTIONS =
      List.of(
          "JAVA_TOOL_OPTIONS",
          "JDK_JAVA_OPTIONS",
          "_JAVA_OPTIONS",
          "JAVA_OPTS",
          "MAVEN_OPTS",
          "GRADLE_OPTS",
          "SBT_OPTS",
          "ANT_OPTS");
  private static final Pattern JAVA_PROXY_OPTION =
      Pattern.compile(
          "(?<!\\S)-D(?:(?:https?|ftp)\\.(?:nonP|p)roxy|socksProxy|java\\.net\\.socks\\.)\\w+="
              + "(?:\"[^\"]*\"|'[^']*'|\\S)*+");

  private ProxyVariables() {}

  /**
   * Changes a command's environment.
   *
   * @param mayLeave whether any request could succeed. If none can, tools still ask the proxy, so
   *     that the denial names the host.
   */
  static void apply(Map<String, String> environment, int port, boolean mayLeave) {
    String url = "http://127.0.0.1:" + port;
    // A tool's own variable, such as npm_config_proxy, outranks the standard ones.
    environment.replaceAll((name, value) -> namesProxy(name, value) ? url : value);
    STANDARD.forEach(name -> environment.put(name, url));
    environment.put("no_proxy", DIRECT);
    environment.put("NO_PROXY", DIRECT);
    environment.keySet().removeIf("npm_config_noproxy"::equalsIgnoreCase);
    for (String name : JAVA_OPTIONS) {
      environment.computeIfPresent(
          name, (key, value) -> JAVA_PROXY_OPTION.matcher(value).replaceAll(""));
    }

    String java =
        "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort="
            + port
            + " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort="
            + port
            // Maven 3.9 and 4 ignore the properties above unless they are told.
            + " -Daether.connector.http.useSystemProperties=true"
            + " -Daether.transport.apache.useSystemProperties=true";
    if (mayLeave) {
      append(environment, "JAVA_TOOL_OPTIONS", java + " -Dhttp.nonProxyHosts=" + JAVA_DIRECT);
      environment.putIfAbsent("NODE_USE_ENV_PROXY", "1");
      if (HostSystem.LINUX.isCurrent()) {
        // Names are served over TCP. A search domain would only add lookups that are refused.
        append(environment, "RES_OPTIONS", "use-vc");
        environment.put("LOCALDOMAIN", ".");
      }
    } else {
      // Every JVM announces JAVA_TOOL_OPTIONS on standard error; these two are silent. Launch
      // scripts may eval them, so they hold no list, and Java's own exempts loopback.
      append(environment, "MAVEN_OPTS", java);
      append(environment, "GRADLE_OPTS", java);
    }
  }

  private static boolean namesProxy(String name, String value) {
    return name.regionMatches(true, name.length() - 6, "_proxy", 0, 6)
        && !name.regionMatches(true, name.length() - 8, "no_proxy", 0, 8)
        && (value.contains("://") || value.contains("@"))
        && (isToolSetting(name.toLowerCase(Locale.ROOT)) || value.contains("@"));
  }

  /** Other names, such as API_PROXY, are the project's own unless they hold a login. */
  private static boolean isToolSetting(String name) {
    return name.equals("pip_proxy")
        || name.equals("npm_config_proxy")
        || Stream.of("http_proxy", "https_proxy", "ftp_proxy", "grpc_proxy")
            .anyMatch(name::endsWith);
  }

  private static void append(Map<String, String> environment, String name, String options) {
    environment.merge(name, options, (own, added) -> (own + " " + added).strip());
  }
}
