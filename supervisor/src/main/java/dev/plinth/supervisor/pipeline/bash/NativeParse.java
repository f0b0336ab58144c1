package dev.plinth.supervisor.pipeline.bash;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.treesitter.TSNode;
import org.treesitter.TSParser;
import org.treesitter.TSTree;
import org.treesitter.TSTreeCursor;
import org.treesitter.TreeSitterBash;

/** What tree-sitter made of a script: its nodes in preorder. */
record NativeParse(boolean faulty, List<Piece> pieces) {
  static final long MAX_MICROS = 3_000_000;
  private static final int MAX_DEPTH = 300;
  private static final int MAX_NODES = 100_000;

  record Piece(int depth, String type, String field, int start, int end) {}

  static NativeParse of(String source) {
    return ParserProcess.parse(source).orElseGet(() -> InThisProcess.parse(source));
  }

  static TooComplexException timedOut() {
    return new TooComplexException("it takes too long to parse");
  }

  void add(Piece piece) {
    if (piece.depth > MAX_DEPTH) {
      throw new TooComplexException("it nests or chains more than " + MAX_DEPTH + " levels deep");
    }
    if (pieces.size() == MAX_NODES) {
      throw new TooComplexException("it has more than " + MAX_NODES + " pieces");
    }
    pieces.add(piece);
  }

  /** For the systems that have no parser program, and no broker that a crash would take along. */
  private static final class InThisProcess {
    private static final Queue<TSParser> IDLE = new ConcurrentLinkedQueue<>();

    static NativeParse parse(String source) {
      TSParser parser = IDLE.poll();
      if (parser == null) {
        parser = new TSParser();
        parser.setLanguage(new TreeSitterBash());
        parser.setTimeoutMicros(MAX_MICROS);
      }
      TSTree tree = parser.parseString(null, source);
      if (tree == null) {
        throw timedOut();
      }
      IDLE.add(parser);
      try {
        TSNode top = tree.getRootNode();
        NativeParse parse = new NativeParse(top.hasError(), new ArrayList<>());
        copy(new TSTreeCursor(top), 0, parse);
        return parse;
      } finally {
        // A cleaner frees the native tree, which the cursor was still reading.
        Reference.reachabilityFence(tree);
      }
    }

    private static void copy(TSTreeCursor cursor, int depth, NativeParse into) {
      TSNode node = cursor.currentNode();
      String field = Objects.requireNonNullElse(cursor.currentFieldName(), "");
      into.add(new Piece(depth, node.getType(), field, node.getStartByte(), node.getEndByte()));
      if (cursor.gotoFirstChild()) {
        do {
          copy(cursor, depth + 1, into);
        } while (cursor.gotoNextSibling());
        cursor.gotoParent();
      }
    }
  }
}
