package dev.plinth.supervisor.cli.init;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A family of build tools, known by its files, and any cache that the default profile lacks. */
enum Ecosystem {
  NPM("npm", "package.json", ""),
  MAVEN("Maven", "pom.xml", ""),
  GRADLE("Gradle", "build.gradle build.gradle.kts settings.gradle settings.gradle.kts", ""),
  PYTHON("Python", "pyproject.toml requirements.txt setup.py Pipfile", ""),
  CARGO("Cargo", "Cargo.toml", ""),
  GO("Go", "go.mod", ""),
  POETRY("Poetry", "poetry.lock", "$XDG_CACHE_HOME/pypoetry"),
  BUN("Bun", "bun.lock bun.lockb", "~/.bun/install/cache"),
  DENO("Deno", "deno.json deno.jsonc", "$XDG_CACHE_HOME/deno"),
  BUNDLER("Bundler", "Gemfile", "~/.bundle/cache"),
  COMPOSER("Composer", "composer.json", "$XDG_CACHE_HOME/composer");

  final String label;
  private final String caches;
  private final String markers;

  Ecosystem(String label, String markers, String caches) {
    this.label = label;
    this.markers = markers;
    this.caches = caches;
  }

  List<String> caches() {
    return PathTemplates.words(caches);
  }

  /** Those whose files are at the root or up to two folders down, as in most monorepos. */
  static Set<Ecosystem> usedIn(Path workspace) {
    Set<Ecosystem> used = EnumSet.noneOf(Ecosystem.class);
    collect(workspace, 2, used);
    return used;
  }

  private static void collect(Path folder, int deeper, Set<Ecosystem> used) {
    for (Path entry : FilesystemSnapshot.list(folder, any -> true)) {
      String name = OsText.of(entry.getFileName());
      Stream.of(values())
          .filter(each -> PathTemplates.words(each.markers).contains(name))
          .forEach(used::add);
      boolean foreign =
          name.startsWith(".")
              || Set.of("node_modules", "target", "vendor", "build", "venv").contains(name);
      if (deeper > 0 && !foreign && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
        collect(entry, deeper - 1, used);
      }
    }
  }
}
