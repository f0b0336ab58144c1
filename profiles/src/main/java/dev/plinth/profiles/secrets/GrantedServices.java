package dev.plinth.profiles.secrets;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells whether a password is for a service on loopback that the profile lets commands reach. */
record GrantedServices(Profile profile) {
  private static final Pattern URL =
      Pattern.compile(
          "(?:jdbc:)?(\\w++)[\\w+.-]*+://(?:[^\\s/?#]*@)?([^\\s/?#;@]++)(?!.*(?:://|(?i:host)\\w*=))\\S*+");
  private static final Pattern PASSWORD = Pattern.compile("(.+?)(?:PASSWORD|PASSWD|PASS|PWD)");
  private static final Map<String, Integer> USUAL_PORTS =
      Map.of(
          "pg",
          5432,
          "postgres",
          5432,
          "postgresql",
          5432,
          "mysql",
          3306,
          "mariadb",
          3306,
          "redis",
          6379,
          "mongodb",
          27017,
          "amqp",
          5672,
          "http",
          80,
          "https",
          443);

  /** Whether the value is one URL, of such a service. */
  boolean isUrlOfOne(String value) {
    Matcher url = URL.matcher(value);
    return url.matches() && isGranted(url.group(2), url.group(1));
  }

  /** Whether the variables beside a password, as PGHOST and PGPORT beside PGPASSWORD, name one. */
  boolean isPasswordOfOne(String name, Map<String, String> environment) {
    Matcher password = PASSWORD.matcher(name);
    if (!password.matches()) {
      return false;
    }
    String prefix = password.group(1);
    String host = environment.get(prefix + "HOST");
    String port = environment.getOrDefault(prefix + "PORT", environment.get(prefix + "TCP_PORT"));
    return host != null
        && isGranted(port == null ? host : host + ":" + port, prefix.replace("_", ""));
  }

  private boolean isGranted(String authority, String service) {
    try {
      Endpoint endpoint =
          Endpoint.parse(authority, USUAL_PORTS.getOrDefault(service.toLowerCase(Locale.ROOT), 0));
      return profile.texts(Key.HOSTS).stream()
          .map(HostPattern::parse)
          .anyMatch(granted -> granted.isLocal() && granted.matches(endpoint));
    } catch (PlinthException e) {
      return false;
    }
  }
}
