package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.supervisor.pipeline.bash.SyntaxTree.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers one command's assignments, words and redirections from the nodes that hold them. */
final class SimpleCommand {
  private static final Set<String> DECLARATIONS =
      Set.of("export", "declare", "typeset", "local", "readonly");

  private final ScriptAnalysis reading;
  private final SyntaxTree tree;
  private final Expander expander;
  private final ShellState scope;
  private final List<Node> wordNodes = new ArrayList<>();
  private final List<Node> assignments = new ArrayList<>();
  private final List<Node> strays = new ArrayList<>();
  private final List<FileUse> files = new ArrayList<>();
  private @Nullable Word input;
  private boolean printsElsewhere;

  SimpleCommand(
      ScriptAnalysis reading,
      SyntaxTree tree,
      Expander expander,
      ShellState scope,
      @Nullable Word input) {
    this.reading = reading;
    this.tree = tree;
    this.expander = expander;
    this.scope = scope;
    this.input = input;
  }

  /** Returns what the command prints, if that is known. */
  @Nullable Word read(List<Node> parts, List<Node> redirects) {
    parts.forEach(this::take);
    redirects.forEach(this::take);
    List<Word> words = expander.words(wordNodes);
    if (!files.isEmpty()) {
      reading.add(scope.step(List.of(), files));
    }
    boolean declares = !parts.isEmpty() && DECLARATIONS.contains(parts.get(0).type());
    boolean lasting = declares || words.isEmpty() || assignments.isEmpty();
    ShellState own = lasting ? scope : scope.copy();
    boolean flagged = words.stream().anyMatch(word -> word.text().startsWith("-"));
    for (Node assignment : assignments) {
      assign(assignment, own, !lasting || (declares && (flagged || parts.get(0).is("export"))));
    }
    Word output = new BashCommands(reading).run(words, own, input);
    if (!lasting && Builtins.covers(words.get(0).text())) {
      // With a prefix, a builtin such as read or cd still changes this shell.
      new BashCommands(reading).run(words, scope, input);
    }
    return printsElsewhere ? null : output;
  }

  @Nullable Word input() {
    return input;
  }

  /** Statements that the grammar left among the words, after an error or the keyword time. */
  List<Node> strays() {
    return strays;
  }

  void assign(Node assignment, ShellState into, boolean export) {
    String text = tree.textOf(assignment);
    int equals = text.indexOf('=');
    int end = Expander.endOfName(text, 0);
    if (end < equals) {
      expander.single(assignment.start() + end, assignment.start() + equals);
    }
    Word value = expander.single(assignment.start() + equals + 1, assignment.end());
    boolean plain = end == equals && !text.startsWith("(", equals + 1);
    into.set(text.substring(0, end), plain ? value : null, export);
  }

  private void take(Node node) {
    switch (node.type()) {
      case "variable_assignment" -> assignments.add(node);
      case "file_redirect" -> redirect(node);
      case "subshell", "ERROR" -> strays.add(node);
      case "comment" -> {}
      case "command_name" -> {
        // The grammar takes an arithmetic command for the name of a program.
        if (tree.text().startsWith("((", node.start())) {
          expander.single(node.start(), node.end());
        } else {
          wordNodes.add(node);
        }
      }
      default -> wordNodes.add(node);
    }
  }

  private void redirect(Node node) {
    // The grammar takes the arguments that follow a redirection for more destinations.
    List<Node> targets = node.in("destination");
    int count = targets.isEmpty() ? 0 : 1;
    while (count < targets.size() && expander.touch(targets.get(count - 1), targets.get(count))) {
      count++;
    }
    int descriptor = node.in("descriptor").isEmpty() ? 0 : 1;
    int operatorAt = node.children().get(descriptor).start();
    String operator =
        targets.isEmpty() ? "" : tree.text().substring(operatorAt, targets.get(0).start()).strip();
    count = operator.endsWith("&-") ? 0 : count;
    wordNodes.addAll(targets.subList(count, targets.size()));
    if (count == 0) {
      return;
    }
    if (operator.equals("<<<")) {
      input = expander.single(targets.get(0).start(), targets.get(count - 1).end());
      return;
    }
    if (operator.startsWith("<<")) {
      input = hereDocument(tree.documentAt(operatorAt));
      return;
    }
    for (Word target : expander.words(targets.subList(0, count))) {
      if (operator.endsWith("&") && target.isLiteral() && target.text().matches("[0-9]*-?")) {
        continue;
      }
      boolean writes = operator.contains(">");
      files.add(new FileUse(writes ? FileUse.Kind.WRITE : FileUse.Kind.READ, target));
      printsElsewhere |= writes && descriptor == 0;
      input = writes ? input : Word.gap("input");
    }
  }

  private Word hereDocument(ParserInput.@Nullable Document body) {
    if (body == null) {
      reading.unclear("the end of a here-document could not be told");
      return Word.gap("input");
    }
    return body.literal()
        ? Word.literal(tree.text().substring(body.start(), body.end()))
        : expander.document(body.start(), body.end());
  }
}
