package dev.plinth.profiles.floor;

import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTemplates;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files that agents and editors load, and run, from whichever folder they start in. Names are
 * given in any spelling, since a project is often shared with a filesystem that folds them.
 */
public final class ToolSettings {
  /** These agents keep worktrees in their folder, and load no settings from there. */
  static final List<String> WORKTREE_HOLDERS = List.of(".claude", ".gemini");

  public static final List<String> AGENT_FOLDERS =
      PathTemplates.words(
          """
          .claude .codex .gemini .opencode .cursor .windsurf .codeium .continue .kiro .qwen .roo
          .amazonq .copilot .factory .junie .kilocode .trae .agents
          """);

  public static final List<String> AGENT_FILES =
      PathTemplates.words(
          ".claude.json opencode.json opencode.jsonc .mcp.json .crush.json .aider.conf.yml");

  /** What editors run unasked. The rest of each folder is ordinary. */
  public static final List<String> EDITOR_FILES =
      PathTemplates.words(
          """
          .vscode/tasks.json .vscode/mcp.json .vs/mcp.json .zed/settings.json .zed/tasks.json
          .idea/startup.xml .idea/watcherTasks.xml
          """);

  /** Globs for the files that editors run in whichever folder they lie. */
  public static final List<String> EDITOR_NAMES =
      PathTemplates.words("devcontainer.json .devcontainer.json *.code-workspace");

  /** Copilot's hooks. The folder around them is made and moved too often to be an editor's. */
  public static final String GITHUB_HOOKS = ".github/hooks";

  public static final List<String> EDITOR_FOLDERS =
      EDITOR_FILES.stream().map(file -> file.substring(0, file.indexOf('/'))).distinct().toList();

  /** Also as in {@code node_modules.old}, which is how people put it aside. */
  private static final String NODE_MODULES = "*node_modules*";

  /** Projects keep files of their own directly in these, so only their folders are packages. */
  private static final List<String> VENDORS = List.of("vendor", "deps");

  /** Where SwiftPM, Cargo and pip put sources, under names that mean nothing alone. */
  private static final List<String> PACKAGE_PATHS =
      PathTemplates.words(".build/checkouts target/package .venv/src venv/src");

  private static final List<String> PACKAGE_NAMES =
      PathTemplates.words(
          """
          site-packages dist-packages bower_components _deps Pods .terraform .yarn .pnpm-store
          .npm .bun .deno .gem .bundle .cargo .gradle .nuget .pub-cache .cache .conda .pixi .tox .nox
          """);

  /** Globs for the folders below which packages are unpacked, with whatever they ship. */
  public static final List<String> PACKAGE_FOLDERS =
      Stream.of(
              List.of(NODE_MODULES),
              VENDORS.stream().map(name -> name + "/?*").toList(),
              PACKAGE_PATHS,
              PACKAGE_NAMES)
          .flatMap(List::stream)
          .toList();

  private static final Set<String> PACKAGES = keys(PACKAGE_NAMES);
  private static final Set<String> FOLDERS = keys(AGENT_FOLDERS);
  private static final Set<String> FILES = keys(AGENT_FILES);
  private static final Set<String> EDITORS = keys(EDITOR_FOLDERS);
  private static final Set<String> IN_EDITORS = keys(EDITOR_FILES);

  private ToolSettings() {}

  /** Whether an entry with this name, in a folder with that name, holds settings. */
  public static boolean isSettings(String folder, String name) {
    String key = key(name);
    return FOLDERS.contains(key)
        || FILES.contains(key)
        || (isGithubFolder(folder) && GITHUB_HOOKS.equals(key(folder) + "/" + key))
        || isEditors(folder, name);
  }

  /** Whether they are an editor's, and no agent's. */
  static boolean isEditors(String folder, String name) {
    String key = key(name);
    for (String glob : EDITOR_NAMES) {
      if (glob.startsWith("*") ? key.endsWith(glob.substring(1)) : key.equals(glob)) {
        return true;
      }
    }
    return isEditorFolder(folder) && IN_EDITORS.contains(key(folder) + "/" + key);
  }

  /** Whether the name at this depth is a worktree holder, followed by {@code worktrees/NAME}. */
  static boolean leadsToWorktree(List<String> names, int depth, Act act) {
    int below = names.size() - depth - 1;
    return below > 0
        && WORKTREE_HOLDERS.contains(names.get(depth))
        && names.get(depth + 1).equals("worktrees")
        && (below > 1 || act == Act.MAKE_DIRECTORY);
  }

  static boolean isGithubFolder(String name) {
    return name.startsWith(".") && key(name).equals(".github");
  }

  public static boolean isEditorFolder(String name) {
    return name.startsWith(".") && EDITORS.contains(key(name));
  }

  /** Whether what lies in the folder at the end of these names belongs to a package. */
  public static boolean holdsPackages(List<String> names) {
    for (int i = 0; i < names.size(); i++) {
      String key = key(names.get(i));
      if (PACKAGES.contains(key)
          || Glob.matchesName(NODE_MODULES, key)
          || (i + 1 < names.size()
              && (VENDORS.contains(key)
                  || PACKAGE_PATHS.contains(key + "/" + key(names.get(i + 1)))))) {
        return true;
      }
    }
    return false;
  }

  private static String key(String name) {
    return NameMatching.FOLDED.key(name);
  }

  private static Set<String> keys(List<String> names) {
    return Set.copyOf(names.stream().map(ToolSettings::key).toList());
  }
}
