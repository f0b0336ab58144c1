package dev.plinth.profiles.network;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One {@code [[credentials]]} table of a profile.
 *
 * @param hosts names or addresses, each on port 443 unless it gives another
 * @param command prints the value; empty if the value is the caller's variable
 */
public record CredentialEntry(String variable, List<Endpoint> hosts, List<String> command) {
  private static final List<String> KEYS = List.of("variable", "hosts", "command");

  /** The entries of a profile. Of two for one variable, the later counts. */
  public static List<CredentialEntry> in(Profile profile) {
    Map<String, CredentialEntry> entries = new LinkedHashMap<>();
    for (Setting setting : profile.settings(Key.CREDENTIALS)) {
      CredentialEntry entry = (CredentialEntry) setting.value();
      entries.put(entry.variable(), entry);
    }
    return List.copyOf(entries.values());
  }

  /**
   * Reads a table whose arrays are lists.
   *
   * @throws PlinthException naming what is wrong with it
   */
  public static CredentialEntry parse(Map<String, Object> table) {
    table.keySet().forEach(key -> Spelling.choose("key", key, KEYS));
    if (!(table.get("variable") instanceof String variable) || !variable.matches("[A-Za-z_]\\w*")) {
      throw new PlinthException(
          "expected the name of one variable, as in variable = \"API_TOKEN\", with no value.");
    }
    List<String> hosts = texts(table, "hosts", "[\"api.example.com\"]");
    for (String host : hosts) {
      if (host.contains("*") || host.contains("/")) {
        throw new PlinthException(
            "\"%.300s\" is not one host. Name each host that may get the value, as example.com or example.com:8443."
                .formatted(host));
      }
    }
    return new CredentialEntry(
        variable,
        hosts.stream().map(host -> Endpoint.parse(host, 443)).toList(),
        table.containsKey("command")
            ? texts(table, "command", "[\"gh\", \"auth\", \"token\"]")
            : List.of());
  }

  private static List<String> texts(Map<String, Object> table, String key, String example) {
    if (table.get(key) instanceof List<?> list
        && !list.isEmpty()
        && list.stream().allMatch(each -> each instanceof String text && !text.isEmpty())) {
      return list.stream().map(String.class::cast).toList();
    }
    throw new PlinthException("expected a list of texts, as in %s = %s.".formatted(key, example));
  }
}
