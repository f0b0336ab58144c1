package dev.plinth.platform.agents.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.agents.real.AgentRun;
import dev.plinth.platform.agents.real.MockModel;
import dev.plinth.platform.agents.real.RealAgent;
import dev.plinth.platform.agents.real.ToolUse;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the real agents offer beside their shell and file tools, under {@code plinth agent}. */
@Tag("once")
@NeedsBroker
class AgentFeaturesTest {
  private static final List<String> LAUNCHER =
      List.of(Folder.PLINTH, "agent", "--mode", "full-auto");
  private static final String LOGIN = "dummy-login";
  private static final String SKIPPED = "ran commands without its hook";

  @ParameterizedTest
  @EnumSource
  void loginsServersSubagentsAndHistoryWorkAndNoHookIsNeededForTheFloor(RealAgent agent) {
    agent.assumeInstalled();
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = logIn(agent, agent.configure(home.newProject(), model), home.folder());
      home.folder().write(".ssh/id_ed25519", "not-a-real-key");
      home.folder().write("beside/kept", "");
      project.write("search.sh", "grep -rhs 'dummy-[l]ogin' ~; echo first $((6 * 7))\n");
      addServer(agent, project, home.folder());

      try (AgentRun run = new AgentRun(agent, model, project, LAUNCHER, beside(agent))) {
        assertThat(run.key()).endsWith(LOGIN);
        assertThat(run.shell("sh search.sh")).contains("first 42").doesNotContain(LOGIN);
        assertThat(callServer(run)).contains("worked: workspace.");
        delegate(run);
        if (beside(agent).length > 0) {
          run.write("../beside/by-tool", "one");
          assertThat(run.shell("cp ../beside/by-tool ../beside/by-shell; cat ../beside/by-shell"))
              .contains("one");
          assertThat(home.folder().read("beside/by-shell")).isEqualTo("one\n");
        }
        assertThat(run.finish().err()).doesNotContain(SKIPPED);
      }
      assertThat(project.read("by-subagent.txt")).isEqualTo("delegated\n");
      assertThat(model.plinth(project, "log").out()).contains("echo delegated");
      assertThat(model.plinth(project, "undo", "--", "by-mcp.txt").status()).isZero();
      assertThat(project.has("by-mcp.txt")).isFalse();

      try (AgentRun run = new AgentRun(agent, model, project, LAUNCHER, resume(agent, project))) {
        assertThat(run.turnsSoFar()).as("calls in the history").isGreaterThan(2);
        assertThat(run.shell("touch .git/hooks/pre-commit; cat ~/.ssh/id_ed25519; touch made"))
            .contains("Permission denied")
            .doesNotContain("not-a-real-key");
        assertThat(run.finish().err()).contains(SKIPPED, "floor.vcs");
      }
      assertThat(project.has("made")).isTrue();
      assertThat(project.has(".git/hooks/pre-commit")).isFalse();

      try (AgentRun bare = new AgentRun(agent, model, project, List.of())) {
        assertThat(callServer(bare)).contains("worked: workspace,hook,secret.");
        bare.finish();
      }
    }
  }

  @Test
  void claudesModelSeesTheSameWithoutItsDiffsOfCommands() {
    RealAgent agent = RealAgent.CLAUDE;
    agent.assumeInstalled();
    String edit = "echo more >> tracked.txt; ls $TMPDIR/claude-*/ | grep -c edit-diff; true";
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = agent.configure(home.newProject(), model);
      try (AgentRun run = new AgentRun(agent, model, project, LAUNCHER)) {
        assertThat(run.shell(edit)).isEqualTo("0");
        run.finish();
      }
      home.folder().write(".claude/settings.json", "{\"bashEditDiffEnabled\": true}");
      try (AgentRun run = new AgentRun(agent, model, project, LAUNCHER)) {
        assertThat(run.shell(edit)).isEqualTo("1");
        run.finish();
      }
    }
  }

  @Test
  void opencodesSnapshotsSeeItsChangesAndOutlastARun() {
    RealAgent agent = RealAgent.OPENCODE;
    agent.assumeInstalled();
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = agent.configure(home.newProject(), model);
      project.write("draft.txt", "before\n");
      Result tracked = model.plinth(project, "agent", "opencode", "debug", "snapshot", "track");
      assertThat(tracked.out()).as("%s", tracked).matches("\\w{40}\n");
      assertThat(tracked.err()).doesNotContain("refused");
      project.write("draft.txt", "after\n");
      project.write("closed.txt", "private\n");
      String profile = home.profile("[filesystem]\nhide = ['closed.txt']");
      String words = "agent --profile %s opencode debug snapshot diff %s";

      Result diff =
          model.plinth(project, words.formatted(profile, tracked.out().strip()).split(" "));

      assertThat(diff.out()).as("%s", diff).contains("-before", "+after").doesNotContain("private");
    }
  }

  @Test
  void geminiWorksInAWorktreeOfItsOwnUnderTheFloor() {
    RealAgent agent = RealAgent.GEMINI;
    agent.assumeInstalled();
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = agent.configure(home.newProject(), model);
      project.write(".gemini/settings.json", "{\"experimental\": {\"worktrees\": true}}");
      String tree = ".gemini/worktrees/aside/";
      try (AgentRun run = new AgentRun(agent, model, project, LAUNCHER, "--worktree", "aside")) {
        run.write(tree + "made.txt", "work");
        run.shell("git add made.txt && git commit -qm work");
        run.shell("mkdir .gemini; echo {} | tee .gemini/settings.json ../../settings.json");
        run.finish();
      }
      assertThat(project.bare("git show worktree-aside:made.txt")).isEqualTo("work\n");
      assertThat(project.has(tree + ".gemini/settings.json")).isFalse();
      assertThat(project.read(".gemini/settings.json")).contains("worktrees");
    }
  }

  @Test
  void codexIsPointedToAWorktreeOfThePersonsAndWorksThere() {
    RealAgent agent = RealAgent.CODEX;
    agent.assumeInstalled();
    try (Home home = new Home();
        MockModel model = new MockModel(home.folder())) {
      Folder project = agent.configure(home.newProject(), model);
      assertThat(model.plinth(project, "agent", "codex", "--worktree").err())
          .contains("git worktree add");
      project.bare("git worktree add -q ../aside");
      Folder aside = new Folder(home.path().resolve("aside"), project.environment());
      try (AgentRun run = new AgentRun(agent, model, aside, LAUNCHER)) {
        run.write("made.txt", "work");
        run.shell("git switch -qc topic && git add made.txt && git commit -qm work");
        run.finish();
      }
      assertThat(project.bare("git show topic:made.txt")).isEqualTo("work\n");
    }
  }

  private static Folder logIn(RealAgent agent, Folder project, Folder home) {
    switch (agent) {
      case CLAUDE ->
          home.write(
              ".claude/.credentials.json",
              """
              {"claudeAiOauth": {"accessToken": "%s", "refreshToken": "dummy",
               "expiresAt": 9999999999999, "scopes": ["user:inference"]}}
              """
                  .formatted(LOGIN));
      case CODEX -> {
        home.write(".codex/auth.json", "{\"OPENAI_API_KEY\": \"" + LOGIN + "\"}");
        home.bare("sed -i 's/^env_key.*/requires_openai_auth = true/' .codex/config.toml");
      }
      case GEMINI -> home.write(".gemini/.env", "GEMINI_API_KEY=" + LOGIN + "\n");
      case OPENCODE ->
          home.write(
              ".local/share/opencode/auth.json",
              "{\"anthropic\": {\"type\": \"api\", \"key\": \"" + LOGIN + "\"}}");
    }
    return project.without("ANTHROPIC_API_KEY").without("OPENAI_API_KEY").without("GEMINI_API_KEY");
  }

  private static void addServer(RealAgent agent, Folder project, Folder home) {
    home.install("mcp_probe.cjs");
    String arguments =
        "\"%s/mcp_probe.cjs\", \"%s\", \"%1$s/.ssh/id_ed25519\""
            .formatted(home.path(), project.path());
    String entry = "\"mcpServers\": {\"probe\": {\"command\": \"node\", \"args\": [%s]}}";
    switch (agent) {
      case CLAUDE -> addMember(home, ".claude.json", entry.formatted(arguments));
      case GEMINI -> addMember(home, ".gemini/settings.json", entry.formatted(arguments));
      case OPENCODE ->
          addMember(
              home,
              ".config/opencode/opencode.json",
              "\"mcp\": {\"probe\": {\"type\": \"local\", \"command\": [\"node\", %s]}}"
                  .formatted(arguments));
      case CODEX ->
          home.write(
              ".codex/config.toml",
              home.read(".codex/config.toml")
                  + "[mcp_servers.probe]\ncommand = \"node\"\nrequired = true\ndefault_tools_approval_mode = \"approve\"\nargs = [%s]\n"
                      .formatted(arguments));
    }
  }

  private static void addMember(Folder home, String file, String member) {
    home.write(file, "{" + member + "," + home.read(file).substring(1));
  }

  private static String callServer(AgentRun run) {
    return run.call(
        switch (run.agent()) {
          case CLAUDE -> new ToolUse("mcp__probe__attempt", Map.of());
          case CODEX -> RealAgent.script("mcp__probe__attempt", Map.of());
          case GEMINI -> new ToolUse("mcp_probe_attempt", Map.of());
          case OPENCODE -> new ToolUse("probe_attempt", Map.of());
        });
  }

  /** The mock model speaks for the subagent too, whose conversation is the shorter one. */
  private static void delegate(AgentRun run) {
    int before = run.turnsSoFar();
    String started = run.call(subagent(run.agent()));
    for (boolean done = false; !done || run.turnsSoFar() <= before; ) {
      if (run.turnsSoFar() > before) {
        // Only Codex goes on beside its subagent.
        assertThat(run.agent()).as(started).isEqualTo(RealAgent.CODEX);
        assertThat(run.turnsSoFar()).as(started).isLessThan(before + 5);
        run.call(new ToolUse("collaboration.wait_agent", Map.of()));
      } else if (run.turnsSoFar() == 0) {
        run.shell("echo delegated > by-subagent.txt");
      } else if (run.agent() == RealAgent.GEMINI) {
        run.call(new ToolUse("complete_task", Map.of("result", Map.of("response", "done"))));
        done = true;
      } else {
        run.say("The part is done.");
        done = true;
      }
    }
  }

  private static ToolUse subagent(RealAgent agent) {
    return switch (agent) {
      case CLAUDE ->
          new ToolUse(
              "Agent", Map.of("description", "a part", "prompt", "go", "run_in_background", false));
      case CODEX ->
          new ToolUse(
              "collaboration.spawn_agent",
              Map.of("task_name", "part", "message", "go", "fork_turns", "none"));
      case GEMINI ->
          new ToolUse("invoke_agent", Map.of("agent_name", "generalist", "prompt", "go"));
      case OPENCODE ->
          new ToolUse(
              "task", Map.of("description", "a part", "prompt", "go", "subagent_type", "general"));
    };
  }

  /** opencode has no option for a further directory. */
  private static String[] beside(RealAgent agent) {
    return switch (agent) {
      case CLAUDE, CODEX -> new String[] {"--add-dir", "../beside"};
      case GEMINI -> new String[] {"--include-directories", "../beside"};
      case OPENCODE -> new String[0];
    };
  }

  /** The arguments that continue the last session with the agent's hooks off. */
  private static String[] resume(RealAgent agent, Folder project) {
    return switch (agent) {
      case CLAUDE -> new String[] {"--continue", "--settings", "{\"disableAllHooks\": true}"};
      case CODEX -> new String[] {"--disable", "hooks", "resume", "--last", "go on"};
      case GEMINI -> {
        project.write(".gemini/settings.json", "{\"hooksConfig\": {\"enabled\": false}}");
        yield new String[] {"--resume", "latest"};
      }
      case OPENCODE -> new String[] {"--continue", "--pure"};
    };
  }
}
