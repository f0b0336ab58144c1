package dev.plinth.supervisor.agents.hooks;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JSON document that is edited as text, so that its comments, order and layout stay. */
final class JsonText {
  private static final Pattern COMMENT_OR_COMMA = Pattern.compile("(?s)//[^\\r\\n]*|/\\*.*?\\*/|,");
  private static final Pattern INDENT = Pattern.compile("\\n([ \\t]+)\"");

  /**
   * A value and its place in the text.
   *
   * @param name empty in an array
   * @param start where its name begins, or the value itself if it has none
   * @param open where the value begins
   * @param scalar empty for an object or array
   */
  record Node(
      String name,
      JsonToken kind,
      String scalar,
      int start,
      int open,
      int end,
      List<Node> children) {
    @Nullable Node get(String member) {
      return children.stream().filter(child -> child.name.equals(member)).findFirst().orElse(null);
    }

    /** A member's scalar as text; empty if it is absent. */
    String text(String member) {
      Node found = get(member);
      return found == null ? "" : found.scalar;
    }
  }

  private final String text;
  private final boolean comments;
  private final Node root;

  JsonText(String text, boolean comments) throws IOException {
    this.text = text;
    this.comments = comments;
    JsonFactory factory =
        JsonFactory.builder()
            .configure(JsonReadFeature.ALLOW_JAVA_COMMENTS, comments)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();
    try (JsonParser in = factory.createParser(text.toCharArray())) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new JsonParseException(in, "it is not a JSON object");
      }
      root = read(in, "", offset(in));
      if (in.nextToken() != null) {
        throw new JsonParseException(in, "something follows the JSON object");
      }
    }
  }

  Node root() {
    return root;
  }

  @Override
  public String toString() {
    return text;
  }

  /** Adds a last member or element, given as lines that are indented by two spaces a level. */
  JsonText append(Node parent, String addition) throws IOException {
    String newline = text.contains("\r\n") ? "\r\n" : "\n";
    Matcher first = INDENT.matcher(text);
    String step = first.find() ? first.group(1) : "  ";
    String margin = marginAt(parent.start());
    StringBuilder added = new StringBuilder();
    addition
        .lines()
        .forEach(
            line -> {
              int depth = 1 + (line.length() - line.stripLeading().length()) / 2;
              added.append(newline).append(margin).append(step.repeat(depth)).append(line.strip());
            });
    int close = parent.end() - 1;
    int at = skipSpaceBefore(close);
    if (parent.children().isEmpty() && !text.substring(at, close).contains("\n")) {
      added.append(newline).append(margin);
    }
    StringBuilder edited = new StringBuilder(text).insert(at, added);
    if (!parent.children().isEmpty()) {
      edited.insert(parent.children().get(parent.children().size() - 1).end(), ',');
    }
    return new JsonText(edited.toString(), comments);
  }

  /** Removes a child with one comma. Comments beside it stay. */
  JsonText remove(Node parent, Node child) throws IOException {
    List<Node> siblings = parent.children();
    int index = siblings.indexOf(child);
    boolean last = index == siblings.size() - 1;
    StringBuilder edited = new StringBuilder(text);
    if (!last) {
      edited.deleteCharAt(commaAfter(child));
    }
    int from = skipSpaceBefore(child.start());
    int previous = index == 0 ? parent.open() + 1 : siblings.get(index - 1).end();
    // The line end after a comment must stay, unless another takes its place.
    boolean lineEnds = "\r\n".indexOf(edited.charAt(child.end())) >= 0;
    boolean afterComment = text.substring(previous, from).contains("//");
    boolean alone = from == parent.open() + 1 && skipSpaceBefore(parent.end() - 1) == child.end();
    edited.delete(
        afterComment && !lineEnds ? child.start() : from, alone ? parent.end() - 1 : child.end());
    if (last && index > 0) {
      edited.deleteCharAt(commaAfter(siblings.get(index - 1)));
    }
    return new JsonText(edited.toString(), comments);
  }

  /** Whether an object or array holds nothing, not even a comment. */
  boolean isBlank(Node container) {
    return text.substring(container.open() + 1, container.end() - 1).isBlank();
  }

  private int commaAfter(Node node) {
    Matcher next = COMMENT_OR_COMMA.matcher(text).region(node.end(), text.length());
    return next.results()
        .filter(found -> found.group().equals(","))
        .findFirst()
        .orElseThrow()
        .start();
  }

  private int skipSpaceBefore(int position) {
    return text.substring(0, position).stripTrailing().length();
  }

  private String marginAt(int position) {
    String line = text.substring(text.lastIndexOf('\n', position) + 1, position);
    return line.substring(0, line.length() - line.stripLeading().length());
  }

  private static Node read(JsonParser in, String name, int start) throws IOException {
    JsonToken kind = in.currentToken();
    int open = offset(in);
    List<Node> children = new ArrayList<>();
    if (!kind.isStructStart()) {
      String scalar = in.getText();
      int end =
          kind == JsonToken.VALUE_STRING
              ? (int) in.currentLocation().getCharOffset()
              : open + scalar.length();
      return new Node(name, kind, scalar, start, open, end, children);
    }
    while (!in.nextToken().isStructEnd()) {
      int childStart = offset(in);
      String childName = "";
      if (in.currentToken() == JsonToken.FIELD_NAME) {
        childName = in.currentName();
        in.nextToken();
      }
      children.add(read(in, childName, childStart));
    }
    return new Node(name, kind, "", start, open, offset(in) + 1, children);
  }

  private static int offset(JsonParser in) {
    return (int) in.currentTokenLocation().getCharOffset();
  }
}
