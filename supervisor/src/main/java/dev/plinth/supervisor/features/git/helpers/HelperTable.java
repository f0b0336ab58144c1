package dev.plinth.supervisor.features.git.helpers;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.git.arguments.GivenScript;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.GitVariables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts a trampoline in the place of every program that git can be configured to start. */
public final class HelperTable {
  public static final String NUMBERED = GivenScript.TRAMPOLINE;
  public static final String TUNNEL = "plinth-tunnel";

  /** Git starts these without a shell, so each needs a name of its own. */
  static final List<String> NAMED =
      List.of("plinth-openpgp", "plinth-x509", "plinth-ssh-keygen", "plinth-askpass");

  public static final String UPLOAD_PACK = "git-upload-pack";
  public static final String RECEIVE_PACK = "git-receive-pack";

  /** Every name by which gated git can start the shim, hooks aside. */
  public static final List<String> TRAMPOLINES =
      Lists.concat(List.of(UPLOAD_PACK, RECEIVE_PACK, NUMBERED, TUNNEL), NAMED);

  private static final Pattern FILTER = Pattern.compile("filter\\..+\\.(clean|smudge)");
  private static final Pattern DRIVER = Pattern.compile("merge\\..+\\.driver");
  private static final Pattern HOOK = Pattern.compile("hook\\..+\\.command");
  static final Pattern CREDENTIALS = Pattern.compile("credential\\.(.+\\.)?helper");
  private static final Pattern OTHER =
      Pattern.compile(
          "filter\\..+\\.process|diff\\..+\\.(textconv|command)|diff\\.external"
              + "|trailer\\..+\\.(cmd|command)|core\\.alternaterefscommand");

  private final GitInvocation invocation;
  private final Map<String, GitHelper> helpers = new HashMap<>();
  private final List<GitConfig.Entry> settings = new ArrayList<>();

  public HelperTable(GitInvocation invocation, Map<String, String> environment, UrlTokens tokens) {
    this.invocation = invocation;
    addRepositoryHelpers();
    addSigners();
    addEditors(environment);
    addTransports(environment, tokens);
    GitVariables.override(environment, settings);
  }

  /** By the trampoline's name, or for {@link #NUMBERED} by its first argument. */
  public @Nullable GitHelper find(String key) {
    return helpers.get(key);
  }

  private void addRepositoryHelpers() {
    replace(FILTER, "f");
    replace(DRIVER, "OABLPSXY");
    replace(OTHER, "");
    for (GitConfig.Entry entry : invocation.config().matching(HOOK)) {
      set(entry.key(), number(new GitHelper(GitHelper.Kind.HOOK, entry.value())));
    }
  }

  private void replace(Pattern keys, String placeholders) {
    for (GitConfig.Entry entry : invocation.config().matching(keys)) {
      if (entry.value().isEmpty()) {
        set(entry.key(), "");
      } else {
        String command =
            number(new GitHelper(GitHelper.Kind.ORDINARY, entry.value(), placeholders));
        set(entry.key(), command + placeholders.replaceAll("\\w", " %$0"));
      }
    }
  }

  private void addSigners() {
    EffectiveConfig config = invocation.config();
    sign("openpgp", NAMED.get(0), config.last("gpg.program", "gpg"));
    sign("x509", NAMED.get(1), "gpgsm");
    sign("ssh", NAMED.get(2), "ssh-keygen");
    String keyCommand = config.last("gpg.ssh.defaultkeycommand");
    if (keyCommand != null) {
      set("gpg.ssh.defaultkeycommand", number(new GitHelper(GitHelper.Kind.SIGNER, keyCommand)));
    }
  }

  private void sign(String format, String name, String usual) {
    String key = "gpg." + format + ".program";
    helpers.put(
        name, new GitHelper(GitHelper.Kind.SIGNER, program(invocation.config().last(key, usual))));
    set(key, name);
  }

  /** The command may choose these, since they run with its own rights. */
  private void addEditors(Map<String, String> environment) {
    Map<String, String> given = invocation.line().variables();
    String usual = given.getOrDefault("VISUAL", given.getOrDefault("EDITOR", "vi"));
    String editor =
        given.getOrDefault("GIT_EDITOR", invocation.config().last("core.editor", usual));
    String sequence =
        given.getOrDefault(
            "GIT_SEQUENCE_EDITOR", invocation.config().last("sequence.editor", editor));
    environment.put("GIT_EDITOR", editor(editor));
    environment.put("GIT_SEQUENCE_EDITOR", editor(sequence));
  }

  private String editor(String command) {
    return command.equals(":") || command.equals("true")
        ? ":"
        : number(new GitHelper(GitHelper.Kind.EDITOR, command));
  }

  /** Only the person may choose these, since they can be given credentials. */
  private void addTransports(Map<String, String> environment, UrlTokens tokens) {
    Map<String, String> persons = invocation.call().admitted().callerEnvironment();
    EffectiveConfig config = invocation.config();
    // An empty value forgets the helpers that came before it.
    set("credential.helper", "");
    settings.addAll(tokens.settings);
    for (UrlTokens.Token token : tokens.tokens) {
      set(
          "credential." + token.bareUrl() + ".helper",
          "!" + number(new GitHelper(GitHelper.Kind.URL_TOKEN, token.answer())));
    }
    for (GitConfig.Entry entry : config.matching(CREDENTIALS)) {
      String value = entry.value();
      String script =
          value.startsWith("!")
              ? value.substring(1)
              : value.startsWith("/") ? value : "git credential-" + value;
      set(
          entry.key(),
          value.isEmpty() ? "" : "!" + number(new GitHelper(GitHelper.Kind.CREDENTIALS, script)));
    }
    String askpass = persons.getOrDefault("GIT_ASKPASS", config.last("core.askpass", ""));
    helpers.put(NAMED.get(3), new GitHelper(GitHelper.Kind.ASKPASS, program(askpass)));
    environment.put("GIT_ASKPASS", askpass.isEmpty() ? "" : NAMED.get(3));
    String ssh = config.last("core.sshcommand", program(persons.getOrDefault("GIT_SSH", "ssh")));
    environment.put(
        "GIT_SSH_COMMAND",
        number(new GitHelper(GitHelper.Kind.SSH, persons.getOrDefault("GIT_SSH_COMMAND", ssh))));
    environment.put("GIT_SSH_VARIANT", "ssh");
    environment.put("GIT_PROXY_COMMAND", TUNNEL);
  }

  private String program(String name) {
    return Words.quote(
        name.matches("(~|%\\(prefix\\)/).*")
            ? OsText.of(invocation.call().expand(invocation.directory(), name))
            : name);
  }

  private String number(GitHelper helper) {
    String number = Integer.toString(helpers.size());
    helpers.put(number, helper);
    return NUMBERED + " " + number;
  }

  private void set(String key, String value) {
    settings.add(new GitConfig.Entry(key, value));
  }
}
