package dev.plinth.profiles.paths;

import dev.plinth.profiles.OsText;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Values at paths, found in time that depends on a path's depth alone. Filled, then only read. */
public final class PathTable<V> {
  private static final char SEPARATOR = File.separatorChar;

  private record Split(String path, NameMatching matching, List<String> names) {}

  /** One change to a file has its path looked up in many tables. */
  private static volatile @Nullable Split latest;

  private final NameMatching matching;
  private final Node<V> top = new Node<>();

  private static final class Node<V> {
    final Map<String, Node<V>> children = new HashMap<>();
    final List<V> values = new ArrayList<>();
    @Nullable V firstAtOrBelow;
  }

  public PathTable(NameMatching matching) {
    this.matching = matching;
  }

  public static PathTable<Path> of(List<Path> paths, NameMatching matching) {
    PathTable<Path> table = new PathTable<>(matching);
    paths.forEach(path -> table.put(path, path));
    return table;
  }

  /** The names of a path, each in the spelling that tables compare. */
  public static List<String> names(String path, NameMatching matching) {
    Split known = latest;
    if (known == null || known.matching() != matching || !known.path().equals(path)) {
      known = new Split(path, matching, split(path, matching));
      latest = known;
    }
    return known.names();
  }

  private static List<String> split(String path, NameMatching matching) {
    List<String> names = new ArrayList<>();
    for (int start = 0; start < path.length(); ) {
      int end = path.indexOf(SEPARATOR, start);
      end = end < 0 ? path.length() : end;
      if (end > start) {
        names.add(matching.key(path.substring(start, end)));
      }
      start = end + 1;
    }
    return List.copyOf(names);
  }

  public void put(Path path, V value) {
    Node<V> node = top;
    for (String name : names(OsText.of(path), matching)) {
      node = node.children.computeIfAbsent(name, absent -> new Node<>());
      if (node.firstAtOrBelow == null) {
        node.firstAtOrBelow = value;
      }
    }
    node.values.add(value);
  }

  /** The innermost value at the path or above it that passes the test. */
  public @Nullable V covering(List<String> names, Predicate<V> test) {
    V found = null;
    Node<V> node = top;
    for (int depth = 0; node != null; depth++) {
      for (V value : node.values) {
        if (test.test(value)) {
          found = value;
          break;
        }
      }
      node = depth < names.size() ? node.children.get(names.get(depth)) : null;
    }
    return found;
  }

  public boolean covers(List<String> names) {
    return covering(names, any -> true) != null;
  }

  /** The first value that was put at the path or below it. */
  public @Nullable V atOrBelow(List<String> names) {
    Node<V> node = top;
    for (String name : names) {
      node = node.children.get(name);
      if (node == null) {
        return null;
      }
    }
    return node.firstAtOrBelow;
  }
}
