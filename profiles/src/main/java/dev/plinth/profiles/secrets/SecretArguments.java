package dev.plinth.profiles.secrets;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds passwords that only the program tells apart, as in {@code mysql -pSECRET}. */
final class SecretArguments {
  /**
   * Programs and their options for a password. One that ends in = takes it only in the same word.
   * The word "login" stands for the subcommand of docker, helm, az and their like.
   */
  private static final String TABLE =
      """
      mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlpump mysqlbinlog mysqlsh: -p=
      mariadb mariadb-dump mariadb-admin mariadb-import mariadb-check mycli 7z 7za 7zz rar unrar: -p=
      sshpass login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh: -p
      cypher-shell rabbitmqadmin useradd usermod: -p
      redis-cli valkey-cli keydb-cli redis-benchmark: -a
      sqlcmd bcp osql isql tsql mosquitto_pub mosquitto_sub zip unzip ipmitool: -P
      ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password: -w
      ssh-keygen: -N -P
      openssl: -k -K -passin -passout
      ssh scp sftp rsync:
      """;

  private static final Map<String, List<String>> OPTIONS = new HashMap<>();
  private static final Pattern PIECE = Pattern.compile("[^\\s;|&'\"()`]++|[;|&'\"]|(?<!\\\\)\\n");

  static {
    for (String row : TABLE.lines().toList()) {
      String[] sides = row.split(": ?", -1);
      for (String program : sides[0].split(" ", -1)) {
        OPTIONS.put(program, sides[1].isEmpty() ? List.of() : List.of(sides[1].split(" ", -1)));
      }
    }
  }

  private SecretArguments() {}

  /** Tells where each such password starts, in order. */
  static void find(String text, IntConsumer starts) {
    List<String> options = List.of();
    String openQuotes = "";
    int programDepth = 0;
    for (Matcher piece = PIECE.matcher(text); piece.find(); ) {
      String word = piece.group();
      if (word.equals("'") || word.equals("\"")) {
        int opened = openQuotes.indexOf(word);
        openQuotes = opened < 0 ? openQuotes + word : openQuotes.substring(0, opened);
      } else if (";|&\n".contains(word)) {
        options = openQuotes.length() <= programDepth ? List.of() : options;
      } else if (word.startsWith("-")) {
        int start = valueOf(options, text, piece);
        if (start >= 0) {
          starts.accept(start);
        }
      } else {
        String program = word.substring(word.lastIndexOf('/') + 1);
        List<String> own =
            OPTIONS.get(program.endsWith(".exe") ? program.replace(".exe", "") : program);
        if (own != null) {
          options = own;
          programDepth = openQuotes.length();
        }
      }
    }
  }

  private static int valueOf(List<String> options, String text, Matcher piece) {
    for (String option : options) {
      String flag = option.replace("=", "");
      int at = piece.start() + flag.length();
      if (piece.group().startsWith(flag)) {
        while (!option.endsWith("=") && text.startsWith(" ", at)) {
          at++;
        }
        return text.startsWith("-", at) && at > piece.end() ? -1 : at;
      }
    }
    return -1;
  }
}
