package dev.plinth.supervisor.pipeline.bash;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.treesitter.TSNode;
import org.treesitter.TSParser;
import org.treesitter.TSTree;
import org.treesitter.TSTreeCursor;
import org.treesitter.TreeSitterBash;

/** A script as tree-sitter parses it. This is the only class that loads the native parser. */
final class SyntaxTree {
  /** A node, whose offsets count the characters of the script. */
  record Node(String type, String field, int start, int end, List<Node> children) {
    boolean is(String other) {
      return type.equals(other);
    }

    List<Node> in(String wanted) {
      return children.stream().filter(child -> child.field.equals(wanted)).toList();
    }
  }

  private static final int MAX_DEPTH = 300;
  private static final int MAX_NODES = 100_000;
  private static final long MAX_PARSE_MICROS = 3_000_000;
  private static final Queue<TSParser> IDLE = new ConcurrentLinkedQueue<>();

  private final String text;
  private final Node root;
  private final boolean faulty;
  private final Map<Integer, Node> substitutions = new HashMap<>();
  private final Map<Integer, ParserInput.Document> documents;
  private int nodes;
  private int documentsSeen;

  SyntaxTree(String text) {
    this.text = text;
    ParserInput input = new ParserInput(text);
    documents = input.documents();
    TSTree tree = parse(input.text());
    try {
      TSNode top = tree.getRootNode();
      faulty = top.hasError();
      root = copy(new TSTreeCursor(top), 0);
    } finally {
      // A cleaner frees the native tree, which the cursor was still reading.
      Reference.reachabilityFence(tree);
    }
  }

  private static TSTree parse(String source) {
    TSParser parser = IDLE.poll();
    if (parser == null) {
      parser = new TSParser();
      parser.setLanguage(new TreeSitterBash());
      parser.setTimeoutMicros(MAX_PARSE_MICROS);
    }
    TSTree tree = parser.parseString(null, source);
    if (tree == null) {
      throw new TooComplexException("it takes too long to parse");
    }
    IDLE.add(parser);
    return tree;
  }

  private Node copy(TSTreeCursor cursor, int depth) {
    if (depth > MAX_DEPTH) {
      throw new TooComplexException("it nests or chains more than " + MAX_DEPTH + " levels deep");
    }
    if (++nodes > MAX_NODES) {
      throw new TooComplexException("it has more than " + MAX_NODES + " pieces");
    }
    TSNode source = cursor.currentNode();
    Node node =
        new Node(
            source.getType(),
            Objects.requireNonNullElse(cursor.currentFieldName(), ""),
            Math.min(source.getStartByte(), text.length()),
            Math.min(source.getEndByte(), text.length()),
            new ArrayList<>());
    if (cursor.gotoFirstChild()) {
      do {
        node.children.add(copy(cursor, depth + 1));
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    if (node.is("command_substitution") || node.is("process_substitution")) {
      substitutions.put(node.start, node);
    }
    if (node.is("<") && documents.containsKey(node.start)) {
      documentsSeen++;
    }
    return node;
  }

  String text() {
    return text;
  }

  String textOf(Node node) {
    return text.substring(node.start, node.end);
  }

  Node root() {
    return root;
  }

  boolean isFaulty() {
    return faulty || documentsSeen != documents.size();
  }

  /** The here-document whose operator starts there, if there is one. */
  ParserInput.@Nullable Document documentAt(int offset) {
    return documents.get(offset);
  }

  /** The substitution that the parser saw starting there, if it saw one. */
  @Nullable Node substitutionAt(int offset) {
    return substitutions.get(offset);
  }
}
