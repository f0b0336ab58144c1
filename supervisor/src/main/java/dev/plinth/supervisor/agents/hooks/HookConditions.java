package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Digest;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.agents.hooks.AgentSettings.Layer;
import dev.plinth.supervisor.base.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What keeps an installed hook from running in one folder. Each fault comes with its remedy. */
public final class HookConditions {
  private static final String FULL_ACCESS = "danger-full-access";
  private static final String OWN_SANDBOX =
      " turns on the agent's own sandbox, from which no command can reach Plinth. ";

  private final AgentSettings settings;
  private final List<Layer> layers;
  private final List<String> faults = new ArrayList<>();

  private HookConditions(AgentSettings settings) {
    this.settings = settings;
    layers = settings.layers();
  }

  /** Throws {@link PlinthException} if a file of settings or rules cannot be read. */
  public static List<String> faults(AgentSettings settings) {
    HookPayload none =
        new HookPayload(settings.agent(), "", settings.start(), "", new Json(), "", new Json(), "");
    AgentRules.read(settings, none);
    HookConditions conditions = new HookConditions(settings);
    switch (settings.agent()) {
      case CLAUDE -> conditions.claude();
      case CODEX -> conditions.codex();
      case GEMINI -> conditions.gemini();
      case OPENCODE -> conditions.variable("OPENCODE_PURE");
    }
    return conditions.faults;
  }

  private void claude() {
    setting(true, "disableAllHooks");
    setting(true, "allowManagedHooksOnly");
    variable("CLAUDE_CODE_SIMPLE");
    sandbox("Turn it off with /sandbox.", "sandbox", "enabled");
  }

  private void codex() {
    setting(false, "features", "hooks");
    setting(false, "features", "codex_hooks");
    setting(true, "allow_managed_hooks_only");
    codexSandbox();
    Path file = settings.own().resolve("hooks.json");
    Layer config = Layer.ofToml(settings.own().resolve("config.toml"));
    List<Layer> groups = Layer.ofJson(file).tables("hooks", Agent.CODEX.event());
    for (int g = 0; g < groups.size(); g++) {
      List<Layer> handlers = groups.get(g).tables("hooks");
      for (int h = 0; h < handlers.size(); h++) {
        if (!handlers.get(h).json().text("command").contains(" hook codex")) {
          continue;
        }
        String hash = trustHash(groups.get(g).json(), handlers.get(h).json());
        for (Path name :
            List.of(file, LinkResolver.resolve(settings.own()).resolve("hooks.json"))) {
          String key = OsText.of(name) + ":pre_tool_use:" + g + ":" + h;
          if (hash.equals(config.get("hooks", "state", key, "trusted_hash"))
              && !Boolean.FALSE.equals(config.get("hooks", "state", key, "enabled"))) {
            return;
          }
        }
      }
    }
    faults.add(
        "the hook is not trusted or is turned off, so Codex skips it. Trust it with /hooks.");
  }

  /** Codex trusts the digest of a hook as JSON with sorted keys. */
  private static String trustHash(Json group, Json handler) {
    Json normal =
        new Json()
            .put("async", false)
            .put("command", handler.text("command"))
            .put("statusMessage", handler.fields().get("statusMessage"))
            .put("timeout", handler.fields().getOrDefault("timeout", 600))
            .put("type", "command");
    Json identity =
        new Json()
            .put("event_name", "pre_tool_use")
            .put("hooks", List.of(normal))
            .put("matcher", group.fields().get("matcher"));
    return "sha256:" + Digest.of(identity.toString());
  }

  private void gemini() {
    setting(false, "hooksConfig", "enabled");
    String forced = settings.variable("GEMINI_SANDBOX");
    if (forced.isEmpty()) {
      sandbox("Remove it.", "tools", "sandbox");
    } else if (!forced.matches("(?i)0|false")) {
      faults.add("GEMINI_SANDBOX" + OWN_SANDBOX + "Unset it.");
    }
    sandbox("Remove it.", "security", "toolSandboxing");
    for (Layer layer : layers) {
      if (layer.list(String.class, "hooksConfig", "disabled").stream()
          .anyMatch(name -> name.contains(" hook gemini"))) {
        faults.add("hooksConfig.disabled in " + layer.source() + " names the hook. Remove it.");
      }
    }
    if (!geminiTrusts()) {
      faults.add(
          "Gemini does not trust %s, and runs no hook there. Trust the folder with /permissions."
              .formatted(OsText.of(settings.start())));
    }
  }

  private boolean geminiTrusts() {
    String forced = settings.variable("GEMINI_CLI_TRUST_WORKSPACE");
    if (forced.equals("false") || settings.variable("GEMINI_RESTRICTED_MODE").equals("true")) {
      return false;
    }
    Layer own = Layer.ofJson(settings.own().resolve("settings.json"));
    if (forced.equals("true")
        || Boolean.FALSE.equals(own.get("security", "folderTrust", "enabled"))) {
      return true;
    }
    Path file =
        settings.named(
            "GEMINI_CLI_TRUSTED_FOLDERS_PATH", settings.own().resolve("trustedFolders.json"));
    Path start = LinkResolver.resolve(settings.start());
    return AgentSettingsFiles.json(file).fields().entrySet().stream()
        .filter(
            rule -> {
              String up = rule.getValue().equals("TRUST_PARENT") ? "/.." : "";
              return start.startsWith(LinkResolver.resolve(settings.locate(rule.getKey() + up)));
            })
        .max(Comparator.comparingInt(rule -> rule.getKey().length()))
        .map(rule -> String.valueOf(rule.getValue()).startsWith("TRUST_"))
        .orElse(false);
  }

  /** Notes a fault if the last layer that has the setting gives it this value. */
  private void setting(boolean off, String... names) {
    last(names)
        .filter(layer -> Objects.equals(layer.get(names), off))
        .ifPresent(
            layer ->
                faults.add(
                    "%s in %s turns hooks off. Remove it."
                        .formatted(String.join(".", names), layer.source())));
  }

  private void sandbox(String remedy, String... names) {
    last(names)
        .filter(layer -> !isOff(layer.get(names)))
        .ifPresent(
            layer ->
                faults.add(
                    String.join(".", names) + " in " + layer.source() + OWN_SANDBOX + remedy));
  }

  private static boolean isOff(@Nullable Object value) {
    return value instanceof Json table
        ? !table.flag("enabled")
        : Boolean.FALSE.equals(value) || FULL_ACCESS.equals(value);
  }

  private void codexSandbox() {
    String remedy =
        "Once the hook is trusted, set sandbox_mode = \"%s\" in its config.toml, or pass --sandbox %1$s."
            .formatted(FULL_ACCESS);
    if (last("sandbox_mode").isEmpty()) {
      faults.add("Codex's default" + OWN_SANDBOX + remedy);
    }
    sandbox(remedy, "sandbox_mode");
  }

  private Optional<Layer> last(String... names) {
    return layers.stream()
        .filter(layer -> layer.get(names) != null)
        .reduce((earlier, later) -> later);
  }

  private void variable(String name) {
    if (settings.variable(name).matches("(?i)1|true|yes|on")) {
      faults.add(name + " turns the hook off. Unset it.");
    }
  }
}
