package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig.Entry;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The configuration that gated git will read, as git itself lists it.
 *
 * @param sources each file that it depends on, with how that looked at the time
 */
public record EffectiveConfig(List<Entry> entries, Map<Path, String> sources) {
  private static final int MAX_CACHED = 64;
  private static final Entry PROBE = new Entry("plinth.overrides", "work");

  /** Starts git only if a file has changed since the last time. */
  public static EffectiveConfig of(GitCall call, Repository repository) {
    Map<String, String> environment = GitVariables.ofPerson(call);
    // Only these decide which configuration git reads.
    environment.keySet().removeIf(name -> !name.matches("HOME|XDG_CONFIG_HOME|GIT_CONFIG_.*"));
    environment.put("GIT_DIR", OsText.of(repository.gitDirectory()));
    Map<List<Object>, EffectiveConfig> cache = call.configs();
    List<Object> key = List.of(call.git().program(), Map.copyOf(environment));
    EffectiveConfig config = cache.get(key);
    if (config == null || !config.isCurrent()) {
      config = read(call, repository, environment);
      if (cache.size() >= MAX_CACHED) {
        cache.clear();
      }
      cache.put(key, config);
    }
    for (Path source : config.sources.keySet()) {
      if (call.paths().isWritable(LinkResolver.resolve(source))) {
        throw new GitDenied(
            "git.config",
            "git reads configuration from " + OsText.of(source) + ", which commands can change",
            "The person can add that file to filesystem.floor.");
      }
    }
    return config;
  }

  public EffectiveConfig plus(List<Entry> more) {
    return new EffectiveConfig(Stream.concat(entries.stream(), more.stream()).toList(), sources);
  }

  List<String> all(String key) {
    return entries.stream().filter(it -> it.key().equals(key)).map(Entry::value).toList();
  }

  public @Nullable String last(String key) {
    List<String> values = all(key);
    return values.isEmpty() ? null : values.get(values.size() - 1);
  }

  public String last(String key, String otherwise) {
    return Objects.requireNonNullElse(last(key), otherwise);
  }

  public boolean isTrue(String key) {
    return new Entry(key, last(key, "")).isTrue();
  }

  public List<Entry> matching(Pattern keys) {
    return entries.stream().filter(it -> keys.matcher(it.key()).matches()).toList();
  }

  private boolean isCurrent() {
    return sources.entrySet().stream().allMatch(it -> stamp(it.getKey()).equals(it.getValue()));
  }

  private static EffectiveConfig read(
      GitCall call, Repository repository, Map<String, String> environment) {
    Map<Path, String> sources = new HashMap<>();
    Consumer<Path> depend = file -> sources.computeIfAbsent(file, EffectiveConfig::stamp);
    String xdg = environment.getOrDefault("XDG_CONFIG_HOME", "~/.config");
    for (String file : List.of("/etc/gitconfig", "~/.gitconfig", xdg + "/git/config", "config")) {
      depend.accept(call.expand(repository.commonDirectory(), file));
    }
    depend.accept(repository.gitDirectory().resolve("config.worktree"));
    for (String variable : List.of("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")) {
      String file = environment.getOrDefault(variable, "");
      if (file.startsWith("/") && !file.equals("/dev/null")) {
        depend.accept(OsText.path(file));
      }
    }
    GitVariables.override(environment, List.of(PROBE));
    String[] fields =
        new GitQuery(call, OsText.path("/"), environment, true)
            .require(List.of("config", "--list", "--show-origin", "-z"))
            .split("\0", -1);
    List<Entry> entries = new ArrayList<>();
    for (int at = 0; at + 1 < fields.length; at += 2) {
      Entry entry = Entry.of(fields[at + 1], "\n");
      entries.add(entry);
      if (fields[at].startsWith("file:")) {
        Path origin = OsText.path("/" + fields[at].substring("file:".length()));
        depend.accept(origin);
        if (entry.isInclude()) {
          depend.accept(call.expand(origin.resolveSibling(""), entry.value()));
        }
      }
      if (entry.key().startsWith("includeif.onbranch:")) {
        depend.accept(repository.gitDirectory().resolve("HEAD"));
        depend.accept(repository.gitDirectory().resolve("reftable/tables.list"));
      }
    }
    if (!entries.remove(PROBE)) {
      throw new GitDenied("git.version", "the git gate needs git 2.31 or later", "Update git.");
    }
    return new EffectiveConfig(entries, sources);
  }

  private static String stamp(Path file) {
    try {
      BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
      return now.fileKey()
          + " "
          + now.size()
          + " "
          + now.lastModifiedTime().to(TimeUnit.NANOSECONDS);
    } catch (IOException e) {
      return "absent";
    }
  }
}
