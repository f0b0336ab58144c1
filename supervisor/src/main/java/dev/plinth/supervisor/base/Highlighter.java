package dev.plinth.supervisor.base;

import dev.plinth.supervisor.base.Palette.Ink;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Highlights one line at a time, by the comment style of a family of languages. */
public enum Highlighter {
  /** Shell, Python, Ruby, TOML, YAML and the like. */
  SCRIPT("(?<!\\S)#.*"),
  /** C, Java, JavaScript, Go, Rust and the like. */
  BRACES("//.*|/\\*.*?(?:\\*/|$)|^\\s*\\*(?: .*|/|$)"),
  /** SQL, Lua and Haskell. */
  DASHES("--.*"),
  PROSE("");

  private static final String KEYWORDS =
      "async|await|break|case|catch|class|const|continue|def|do|done|elif|else|enum|esac|except"
          + "|export|extends|false|False|fi|final|finally|fn|for|from|func|function|if|impl|import"
          + "|in|interface|let|match|new|nil|None|null|package|private|pub|public|raise|return"
          + "|static|struct|switch|then|throw|true|True|try|type|use|var|void|while|with|yield";

  @SuppressWarnings("ImmutableEnumChecker") // A Pattern never changes.
  private final Pattern tokens;

  Highlighter(String comment) {
    tokens =
        Pattern.compile(
            "(?<comment>"
                + comment
                + ")|(?<string>\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+')"
                + "|\\b(?:(?<number>\\d[\\w.]*+)|(?:"
                + KEYWORDS
                + ")\\b)");
  }

  /** The family that a file's name suggests. */
  public static Highlighter ofFile(String name) {
    int start = Math.max(name.lastIndexOf('.'), name.lastIndexOf('/')) + 1;
    return switch (name.substring(start).toLowerCase(Locale.ROOT)) {
      case "sh", "bash", "zsh", "py", "rb", "pl", "toml", "yaml", "yml", "ps1", "r", "ex", "tf" ->
          SCRIPT;
      case "makefile", "dockerfile", "mk", "cmake" -> SCRIPT;
      case "c", "h", "cc", "cpp", "hpp", "cs", "java", "kt", "kts", "scala", "gradle", "swift" ->
          BRACES;
      case "js", "jsx", "mjs", "cjs", "ts", "tsx", "json", "go", "rs", "php", "dart", "css" ->
          BRACES;
      case "sql", "lua", "hs" -> DASHES;
      default -> PROSE;
    };
  }

  /** Colours a line that is already safe to show. What is no token gets {@code rest}, if given. */
  public String highlight(String line, Palette palette, @Nullable Ink rest) {
    StringBuilder shown = new StringBuilder();
    int done = 0;
    if (this != PROSE && palette != Palette.PLAIN) {
      for (Matcher token = tokens.matcher(line); token.find(); done = token.end()) {
        String between = line.substring(done, token.start());
        shown.append(rest == null ? between : palette.paint(rest, between));
        shown.append(palette.paint(inkOf(token), token.group()));
      }
    }
    String tail = line.substring(done);
    return shown.append(rest == null ? tail : palette.paint(rest, tail)).toString();
  }

  private static Ink inkOf(Matcher token) {
    if (token.group("comment") != null) {
      return Ink.BLUE;
    }
    if (token.group("string") != null) {
      return Ink.YELLOW;
    }
    return token.group("number") != null ? Ink.CYAN : Ink.MAGENTA;
  }
}
