package dev.plinth.supervisor.workspace.authorship;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Values by absolute path, such that a directory moves with all below it. Not thread-safe. */
public final class PathTree<V> {
  private static final class Node<V> {
    @Nullable V value;
    @Nullable Map<String, Node<V>> children;

    @Nullable Node<V> child(String name) {
      return children == null ? null : children.get(name);
    }

    Node<V> adopt(String name, Node<V> child) {
      if (children == null) {
        children = new HashMap<>(4);
      }
      children.put(name, child);
      return child;
    }
  }

  /** A value and where it is. */
  public record Found<V>(String path, V value) {}

  private final Node<V> root = new Node<>();
  private int size;

  /** The directory of the latest lookup, since changes come in runs. */
  private @Nullable Found<Node<V>> recent;

  /** The parent of an absolute path. That of a top-level name is the empty string. */
  public static String parentOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** How many names are held, those on the way to a value included. */
  public int size() {
    return size;
  }

  public @Nullable V get(String path) {
    Node<V> node = find(path);
    return node == null ? null : node.value;
  }

  /** Whether a value was put at or below the path. */
  public boolean reaches(String path) {
    return find(path) != null;
  }

  public void put(String path, V value) {
    reach(path).value = value;
  }

  /** The deepest value at or above the path that passes the test. */
  public @Nullable Found<V> nearest(String path, Predicate<V> test) {
    Found<V> found = null;
    Node<V> node = root;
    for (int start = 1, end; node != null && start < path.length(); start = end + 1) {
      end = endOfName(path, start);
      node = node.child(path.substring(start, end));
      if (node != null && node.value != null && test.test(node.value)) {
        found = new Found<>(path.substring(0, end), node.value);
      }
    }
    return found;
  }

  /** Forgets the path and all below it. */
  public void remove(String path) {
    size -= below(detach(path)).size();
  }

  /** Whether a value at or below the path passes the test. */
  public boolean holds(String path, Predicate<V> test) {
    return below(find(path)).stream().anyMatch(node -> node.value != null && test.test(node.value));
  }

  /** Replaces what is at {@code to}. */
  public void move(String from, String to) {
    Node<V> node = detach(from);
    remove(to);
    attach(to, node);
  }

  public void swap(String one, String other) {
    Node<V> first = detach(one);
    attach(one, detach(other));
    attach(other, first);
  }

  /** Visits every value, a directory before what it holds. The tree must not change meanwhile. */
  public void forEach(BiConsumer<String, V> visitor) {
    Deque<Found<Node<V>>> pending = new ArrayDeque<>(List.of(new Found<>("", root)));
    while (!pending.isEmpty()) {
      Found<Node<V>> next = pending.pop();
      Node<V> node = next.value();
      if (node.value != null) {
        visitor.accept(next.path(), node.value);
      }
      if (node.children != null) {
        node.children.forEach(
            (name, child) -> pending.push(new Found<>(next.path() + "/" + name, child)));
      }
    }
  }

  private List<Node<V>> below(@Nullable Node<V> top) {
    List<Node<V>> nodes = new ArrayList<>(top == null ? List.of() : List.of(top));
    for (int i = 0; i < nodes.size(); i++) {
      Map<String, Node<V>> children = nodes.get(i).children;
      if (children != null) {
        nodes.addAll(children.values());
      }
    }
    return nodes;
  }

  private @Nullable Node<V> detach(String path) {
    // The parent becomes the recent directory, so that is never in what gets detached.
    Node<V> parent = directoryOf(path);
    return parent == null || parent.children == null ? null : parent.children.remove(nameOf(path));
  }

  private void attach(String path, @Nullable Node<V> node) {
    if (node != null) {
      reach(parentOf(path)).adopt(nameOf(path), node);
    }
  }

  private @Nullable Node<V> find(String path) {
    Node<V> parent = directoryOf(path);
    return parent == null || path.endsWith("/") || path.isEmpty()
        ? parent
        : parent.child(nameOf(path));
  }

  private @Nullable Node<V> directoryOf(String path) {
    int cut = Math.max(0, path.lastIndexOf('/'));
    Found<Node<V>> known = recent;
    if (known != null && known.path().length() == cut && path.startsWith(known.path())) {
      return known.value();
    }
    String parent = path.substring(0, cut);
    Node<V> node = walk(parent);
    recent = node == null ? null : new Found<>(parent, node);
    return node;
  }

  private @Nullable Node<V> walk(String path) {
    Node<V> node = root;
    for (int start = 1, end; node != null && start < path.length(); start = end + 1) {
      end = endOfName(path, start);
      node = node.child(path.substring(start, end));
    }
    return node;
  }

  private Node<V> reach(String path) {
    Node<V> parent = directoryOf(path);
    Node<V> node = parent == null ? root : parent;
    int firstUnknown = parent == null ? 1 : path.lastIndexOf('/') + 1;
    for (int start = firstUnknown, end; start < path.length(); start = end + 1) {
      end = endOfName(path, start);
      String name = path.substring(start, end);
      Node<V> child = node.child(name);
      if (child == null) {
        child = node.adopt(name, new Node<>());
        size++;
      }
      node = child;
    }
    return node;
  }

  private static int endOfName(String path, int start) {
    int slash = path.indexOf('/', start);
    return slash < 0 ? path.length() : slash;
  }
}
