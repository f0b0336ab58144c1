package dev.plinth.supervisor.cli.init;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.network.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A first profile for a project.
 *
 * @param notes what the person should know about it, as sentences
 */
public record Proposal(String toml, List<String> notes) {
  /** Hosts come from the person's own settings alone, since the project's files are not trusted. */
  public static Proposal of(Surroundings where) {
    Set<Ecosystem> used = Ecosystem.usedIn(where.workspace());
    Registries registries = new Registries(where);
    Map<Object, Setting> settings = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (Ecosystem ecosystem : used) {
      Map<Endpoint, String> hosts = registries.of(ecosystem);
      hosts.forEach(
          (host, source) ->
              settings.putIfAbsent(
                  host,
                  ProfileText.setting(
                      Key.HOSTS, host.toString(), ecosystem.label + ", from " + source)));
      ecosystem
          .caches()
          .forEach(
              cache ->
                  settings.put(
                      cache, ProfileText.setting(Key.WRITE, cache, ecosystem.label + "'s cache")));
      if (hosts.isEmpty()) {
        notes.add("your settings name no registry for " + ecosystem.label + ".");
      }
    }
    notes.add(
        used.isEmpty()
            ? "found no project files that Plinth knows. To see what a command needs: plinth profile learn -- COMMAND"
            : "if an install needs a further host, find it with: plinth profile learn -- COMMAND");
    String gh = ghEntry(where);
    if (!gh.isEmpty()) {
      notes.add(
          "gh is signed in. The comment at the end lets commands use that login without seeing it.");
    }
    String found =
        used.stream().map(ecosystem -> ecosystem.label).collect(Collectors.joining(", "));
    String tables = ProfileText.write(List.copyOf(settings.values()), true);
    return new Proposal(
        (used.isEmpty()
                ? ""
                : "# For " + found + ". The default profile has the common package caches.\n")
            + "version = 1\nextends = \"default\"\n"
            + (tables.isEmpty() ? "" : "\n" + tables)
            + gh,
        notes);
  }

  /** A comment, since a project cannot hold a credential. Empty unless gh has a login. */
  private static String ghEntry(Surroundings where) {
    if (new InstalledTools(where).ask("gh", "auth", "token").isBlank()) {
      return "";
    }
    String own = where.environment().getOrDefault("GH_HOST", "");
    boolean enterprise = own.matches("[\\w.-]+") && !own.equalsIgnoreCase("github.com");
    String hosts =
        enterprise ? "[\"" + own + "\"]" : "[\"api.github.com\", \"uploads.github.com\"]";
    return """

        # For gh, put this in ~/.plinth/config.toml. Reads then run, and changes ask.
        # [[credentials]]
        # variable = "%s"
        # hosts = %s
        # command = ["gh", "auth", "token"]
        #
        # [network]
        # allow = %2$s
        """
        .formatted(enterprise ? "GH_ENTERPRISE_TOKEN" : "GH_TOKEN", hosts);
  }
}
