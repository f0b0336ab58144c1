package dev.plinth.profiles.floor;

import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTemplates;
import java.util.List;
import java.util.Set;

/**
 * The files that agents and editors load, and run, from whichever folder they start in. Names are
 * given in any spelling, since a project is often shared with a filesystem that folds them.
 */
public final class ToolSettings {
  /** Agents keep worktrees below some of these. */
  public static final List<String> AGENT_FOLDERS =
      PathTemplates.words(
          """
          .claude .codex .gemini .opencode .cursor .windsurf .codeium .continue .kiro .qwen .roo
          .amazonq .copilot .factory .junie .kilocode .trae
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

  public static final List<String> EDITOR_FOLDERS =
      EDITOR_FILES.stream().map(file -> file.substring(0, file.indexOf('/'))).distinct().toList();

  /** Also as in {@code node_modules.old}, which is how people put it aside. */
  private static final String NODE_MODULES = "*node_modules*";

  /** Projects keep files of their own directly in it, so only its folders are packages. */
  private static final String VENDOR = "vendor";

  private static final List<String> PACKAGE_NAMES =
      PathTemplates.words(
          """
          site-packages dist-packages bower_components _deps Pods .terraform .yarn .pnpm-store
          .npm .bun .deno .gem .bundle .cargo .gradle .nuget .pub-cache .cache
          """);

  /** Globs for the folders below which packages are unpacked, with whatever they ship. */
  public static final List<String> PACKAGE_FOLDERS =
      PathTemplates.words(NODE_MODULES + " " + VENDOR + "/?* " + String.join(" ", PACKAGE_NAMES));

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
        || (isEditorFolder(folder) && IN_EDITORS.contains(key(folder) + "/" + key));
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
          || (key.equals(VENDOR) && i + 1 < names.size())) {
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
