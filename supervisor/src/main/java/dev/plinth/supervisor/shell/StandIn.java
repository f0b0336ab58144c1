package dev.plinth.supervisor.shell;

/**
 * The text that the parser gets in place of a script. It has the script's length and structure, in
 * ASCII, so that byte offsets are character offsets, and it avoids forms that the grammar misreads.
 * Words and operators are always read from the script itself.
 */
final class StandIn {
  private static final char FILLER = '%';

  private StandIn() {}

  static String of(String script) {
    char[] text = script.toCharArray();
    for (int at = 0; at < text.length; at++) {
      char c = text[at];
      char before = at == 0 ? '\n' : script.charAt(at - 1);
      char after = at + 1 < text.length ? text[at + 1] : '\n';
      if (c >= 0x7F || (c < ' ' && c != '\n' && c != '\t')) {
        // This includes CR, which is part of a word for bash and a blank for the grammar.
        text[at] = FILLER;
      } else if (c == '\\' && before == '\n' && Character.isLetter(after)) {
        // The grammar would join this line to the command above.
        text[at] = FILLER;
      } else if (c == '$' && before != '$' && " \t\n;|&)/.,".indexOf(after) >= 0) {
        text[at] = FILLER;
      } else if (c == '<' && before != '\\' && script.startsWith("<<<", at)) {
        // The grammar has no here-string after another redirection, and no <> at all.
        text[++at] = ' ';
        text[++at] = ' ';
      } else if (c == '<' && after == '>') {
        text[at] = '>';
      }
    }
    return HereDocuments.bounded(new String(text));
  }
}
