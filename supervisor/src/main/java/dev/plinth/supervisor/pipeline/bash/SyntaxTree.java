package dev.plinth.supervisor.pipeline.bash;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A script as tree-sitter parses it. */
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
    NativeParse parse = NativeParse.of(input.text());
    faulty = parse.faulty();
    root = build(parse.pieces());
  }

  private Node build(List<NativeParse.Piece> pieces) {
    NativeParse.Piece piece = pieces.get(nodes++);
    Node node =
        new Node(
            piece.type(),
            piece.field(),
            Math.min(piece.start(), text.length()),
            Math.min(piece.end(), text.length()),
            new ArrayList<>());
    while (nodes < pieces.size() && pieces.get(nodes).depth() > piece.depth()) {
      node.children.add(build(pieces));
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
