package dev.plinth.profiles.catalogue;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a database's client is given to run, and which of that wipes data. */
public enum QueryLanguage {
  SQL,
  REDIS,
  MONGO;

  /** Comments and quoted text. Dialects disagree on where they end, so both readings count. */
  private static final List<Pattern> SQL_QUOTING =
      List.of(
          pattern("--[^\\n]*+|/\\*.*?(?:\\*/|\\z)|'[^']*+'?|\"[^\"]*+\"?"),
          pattern(
              "(?:--|#)[^\\n]*+|/\\*(?!!).*?(?:\\*/|\\z)|`[^`]*+`?"
                  + "|'(?:[^'\\\\]++|\\\\.)*+'?|\"(?:[^\"\\\\]++|\\\\.)*+\"?"));

  private static final Pattern RUNS_QUOTED_SQL =
      pattern("\\\\gexec|\\b(?:exec|execute|prepare)\\b");
  private static final Pattern ONLY_DESCRIBES =
      pattern("\\s*+(?:grant|revoke|explain(?!.*\\banaly[sz]e\\b))\\b");
  private static final Pattern DROPS =
      pattern(
          "\\bdrop\\s++(?!(?:index|view|materialized|trigger|function|procedure|policy|constraint"
              + "|default|not|key|foreign|primary|check|temporary|as)\\b)\\S"
              + "|\\btruncate\\s++(?!(?:on|or)\\b)[^\\s(),]");
  private static final Pattern DELETES = pattern("\\bdelete\\s++from\\b|^\\s*+delete\\s");
  private static final Pattern CONDITION =
      pattern("\\bwhere\\b(?!\\s*+\\(?(?:true|1|1\\s*+=\\s*+1)\\)?\\s*+(?:returning\\b|\\z))");
  private static final Pattern FLUSHES =
      pattern("(?m)(?:^[ \\t\"']*+|\\bp?call\\s*+\\(\\s*+[\"'])flush(?:all|db)\\b");
  private static final Pattern MONGO_WIPES =
      pattern(
          "\\.\\s*+(?:drop|dropDatabase)\\s*+\\(|\\{\\s*+[\"']?(?:drop|dropDatabase)[\"']?\\s*+:"
              + "|\\.\\s*+(?:deleteMany|remove)\\s*+\\(\\s*+(?:\\{\\s*+})?\\s*+[,)]");

  /** An option with its value attached, as in {@code --command=TEXT} and {@code -eTEXT}. */
  private static final Pattern OPTION =
      pattern("^--[\\w-]++=|^-[a-z]{0,8}?[ceq](?=drop|truncate|delete)");

  /** Whether the client's arguments, or the texts on its input, drop or empty something whole. */
  public boolean wipes(CommandArguments client, List<String> input) {
    return input.stream().anyMatch(this::wipes) || queriesOf(client).stream().anyMatch(this::wipes);
  }

  private List<String> queriesOf(CommandArguments client) {
    List<String> words = client.words().subList(1, client.words().size());
    boolean oneCommand =
        this == REDIS && !client.has("--cluster") && !client.operand(0).equalsIgnoreCase("eval");
    return oneCommand
        ? List.of(client.operand(0))
        : words.stream().map(word -> OPTION.matcher(word).replaceFirst("")).toList();
  }

  private boolean wipes(String text) {
    return switch (this) {
      case REDIS -> FLUSHES.matcher(text).find();
      case MONGO -> MONGO_WIPES.matcher(text).find();
      case SQL -> SQL_QUOTING.stream().anyMatch(quoting -> sqlWipes(text, quoting));
    };
  }

  private static boolean sqlWipes(String text, Pattern quoting) {
    String code =
        quoting
            .matcher(text)
            .replaceAll(found -> "'\"`".indexOf(found.group().charAt(0)) < 0 ? " " : " quoted ");
    for (String statement : (RUNS_QUOTED_SQL.matcher(code).find() ? text : code).split(";", -1)) {
      if (!ONLY_DESCRIBES.matcher(statement).lookingAt()
          && (DROPS.matcher(statement).find() || deletesAll(statement))) {
        return true;
      }
    }
    return false;
  }

  private static boolean deletesAll(String statement) {
    int last = -1;
    for (Matcher delete = DELETES.matcher(statement); delete.find(); ) {
      last = delete.end();
    }
    return last >= 0 && !CONDITION.matcher(statement).find(last);
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  }
}
