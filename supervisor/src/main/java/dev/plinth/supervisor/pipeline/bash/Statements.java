package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.supervisor.pipeline.bash.SyntaxTree.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows a script's structure. Every branch counts as taken. Each method gets the text on standard
 * input, if there is any, and returns the text that is printed, if that is known.
 */
final class Statements {
  private static final int MAX_UNROLLED = 8;
  private static final Set<String> BRANCHES =
      Set.of("if_statement", "elif_clause", "else_clause", "case_statement", "case_item");
  private static final Set<String> WORDS =
      Set.of(
          "word",
          "string",
          "concatenation",
          "expansion",
          "regex",
          "extglob_pattern",
          "arithmetic_expansion",
          "command_substitution",
          "process_substitution");
  private static final Word PIPE = Word.gap("input");

  private final ScriptAnalysis reading;
  private final SyntaxTree tree;

  /** The state at the end of the latest list, had all of it run. */
  private @Nullable ShellState lastChain;

  Statements(ScriptAnalysis reading, SyntaxTree tree) {
    this.reading = reading;
    this.tree = tree;
  }

  @Nullable Word walk(Node node, ShellState scope, @Nullable Word input) {
    return walk(node, scope, input, List.of());
  }

  /** The grammar hangs redirections on a whole list, while they belong to its last command. */
  private @Nullable Word walk(
      Node node, ShellState scope, @Nullable Word input, List<Node> redirects) {
    reading.descend();
    Word output =
        switch (node.type()) {
          case "redirected_statement" -> {
            List<Node> body = node.in("body");
            List<Node> all = new ArrayList<>(node.children());
            all.removeIf(child -> child.field().equals("body"));
            all.addAll(redirects);
            yield body.isEmpty()
                ? redirected(null, scope, input, all)
                : walk(body.get(0), scope, input, all);
          }
          case "list" -> list(node, scope, input, redirects);
          case "pipeline" -> pipeline(node, scope, input, redirects);
          case "negated_command" -> walk(last(node.children()), scope, input, redirects);
          case "command", "declaration_command", "unset_command" ->
              redirected(node, scope, input, redirects);
          case "file_redirect" -> redirected(null, scope, input, List.of(node));
          default ->
              redirects.isEmpty()
                  ? compound(node, scope, input)
                  : redirected(node, scope, input, redirects);
        };
    reading.ascend();
    return output;
  }

  private @Nullable Word redirected(
      @Nullable Node node, ShellState scope, @Nullable Word input, List<Node> redirects) {
    SimpleCommand command = new SimpleCommand(reading, tree, expander(scope), scope, input);
    boolean simple = node != null && node.type().endsWith("command") && !node.is("test_command");
    Word output = command.read(simple && node != null ? node.children() : List.of(), redirects);
    if (node != null && !simple) {
      output = compound(node, scope, command.input());
    }
    for (Node stray : command.strays()) {
      walk(stray, scope, input);
    }
    return output;
  }

  private @Nullable Word compound(Node node, ShellState scope, @Nullable Word input) {
    if (WORDS.contains(node.type())) {
      expander(scope).single(node.start(), node.end());
      return null;
    }
    switch (node.type()) {
      case "variable_assignment" ->
          new SimpleCommand(reading, tree, expander(scope), scope, input)
              .assign(node, scope, false);
      case "subshell" -> sequence(node, scope.copy(), input);
      case "for_statement" -> forLoop(node, scope, input);
      case "while_statement", "c_style_for_statement" -> repeat(node, scope, input);
      case "function_definition" -> define(node, scope);
      default -> {
        if (!BRANCHES.contains(node.type())) {
          return sequence(node, scope, input);
        }
        ShellState branch = scope.copy();
        for (Node child : node.children()) {
          boolean alternative = BRANCHES.contains(child.type()) && child.field().isEmpty();
          if (alternative) {
            branch.merge(scope);
          }
          walk(child, branch, input);
        }
        scope.merge(branch);
      }
    }
    return null;
  }

  /** Walks the children in order. The output is known only if there is just one statement. */
  @Nullable Word sequence(Node node, ShellState scope, @Nullable Word input) {
    List<Node> children = node.children();
    Word output = null;
    int statements = 0;
    for (int i = 0; i < children.size(); i++) {
      Node child = children.get(i);
      if (!child.children().isEmpty() || WORDS.contains(child.type())) {
        boolean background = i + 1 < children.size() && children.get(i + 1).is("&");
        output = walk(child, background ? scope.copy() : scope, input);
        statements++;
      }
    }
    return statements == 1 ? output : null;
  }

  private @Nullable Word list(
      Node node, ShellState scope, @Nullable Word input, List<Node> redirects) {
    Deque<Node> items = new ArrayDeque<>();
    Node first = node;
    while (first.is("list")) {
      for (int i = first.children().size() - 1; i > 0; i--) {
        items.addFirst(first.children().get(i));
      }
      first = first.children().get(0);
    }
    // A redirection in the middle of a chain makes the grammar wrap all that precedes it.
    ShellState before = scope.copy();
    boolean wrapped = first.is("redirected_statement");
    ShellState running = walkFirst(first, scope, input, wrapped);
    while (!items.isEmpty()) {
      Node item = items.remove();
      if (item.is("||")) {
        running.merge(wrapped ? before : scope);
      }
      walk(item, running, input, items.isEmpty() ? redirects : List.of());
    }
    lastChain = running;
    scope.merge(running);
    return null;
  }

  private ShellState walkFirst(
      Node first, ShellState scope, @Nullable Word input, boolean wrapped) {
    walk(first, scope, input);
    boolean chain = wrapped && first.children().get(0).is("list");
    ShellState reached = lastChain;
    return chain && reached != null ? reached : scope.copy();
  }

  private @Nullable Word pipeline(
      Node node, ShellState scope, @Nullable Word input, List<Node> redirects) {
    Word flowing = input;
    Node end = last(node.children());
    reading.enterPipeline();
    for (Node child : node.children()) {
      if (!child.children().isEmpty()) {
        List<Node> own = child.start() == end.start() ? redirects : List.of();
        flowing = Objects.requireNonNullElse(walk(child, scope.copy(), flowing, own), PIPE);
      }
    }
    reading.leavePipeline();
    return null;
  }

  private void forLoop(Node node, ShellState scope, @Nullable Word input) {
    List<Word> values = expander(scope).words(node.in("value"));
    boolean unrolled = !values.isEmpty() && values.size() <= MAX_UNROLLED;
    for (Word value : unrolled ? values : List.of(Word.gap("value"))) {
      for (Node variable : node.in("variable")) {
        scope.set(tree.textOf(variable), value, false);
      }
      for (Node body : node.in("body")) {
        repeat(body, scope, input);
      }
    }
    for (Node variable : node.in("variable")) {
      scope.set(tree.textOf(variable), null, false);
    }
  }

  /** A later round starts from what the one before it left, so go on until nothing is lost. */
  private void repeat(Node node, ShellState scope, @Nullable Word input) {
    ShellState round;
    do {
      round = scope.copy();
      sequence(node, round, input);
    } while (scope.merge(round));
  }

  /** The body counts as run where it is defined, with nothing known about its variables. */
  private void define(Node node, ShellState scope) {
    ShellState inside = scope.copy();
    inside.forgetValues();
    List<String> names = node.in("name").stream().map(tree::textOf).toList();
    for (Node child : node.children()) {
      if (!child.field().equals("name")) {
        walk(child, inside, null);
      }
    }
    // A call may move the shell or export a variable.
    if (!Objects.equals(inside.directory(), scope.directory())) {
      scope.moveTo(null);
    }
    inside.step(List.of(), List.of()).variables().forEach(name -> scope.set(name, null, true));
    scope.functions().addAll(names);
    if (names.stream().anyMatch(name -> !KnownProgram.named(name).name().isEmpty())) {
      reading.unclear("it redefines a known command");
    }
  }

  private Expander expander(ShellState scope) {
    return new Expander(reading, tree, this, scope);
  }

  private static Node last(List<Node> nodes) {
    return nodes.get(nodes.size() - 1);
  }
}
