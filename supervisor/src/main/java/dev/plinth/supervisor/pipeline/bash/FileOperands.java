package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.pipeline.bash.FileUse.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files that a command's arguments name. */
final class FileOperands {
  private static final Set<String> READERS =
      Set.copyOf(
          Words.split(
              "cat tac bat head tail less more wc nl od xxd hexdump strings base64 base32 sort uniq cut paste diff cmp comm rev zcat md5sum sha1sum sha256sum shasum source ."));
  private static final Set<String> SEARCHERS =
      Set.of("grep", "egrep", "fgrep", "zgrep", "rg", "sed", "awk", "gawk", "mawk", "jq", "yq");

  /** Their arguments are text, or names whose content is not read. */
  private static final Set<String> BLIND =
      Set.copyOf(
          Words.split(
              "echo printf test [ : true false ls stat du df basename dirname realpath readlink which type git gh"));

  /** A sed command that writes a file or runs a program, which no flag gives away. */
  private static final Pattern SED_WRITE =
      Pattern.compile("(?:^|[;{\\n0-9$/|][gpiI]{0,4})\\s{0,8}[wW] +(\\S[^\\n]*)");

  private final List<Word> words;
  private final CommandArguments arguments;
  private final List<Word> operands = new ArrayList<>();
  private final List<FileUse> uses = new ArrayList<>();

  private FileOperands(List<Word> words) {
    this.words = words;
    arguments = KnownProgram.named(words.get(0).text()).parse(Word.texts(words));
    for (int index : arguments.operandIndexes()) {
      operands.add(words.get(index));
    }
  }

  static List<FileUse> of(List<Word> words) {
    FileOperands found = new FileOperands(words);
    found.read(Words.programName(words.get(0).text()));
    return found.uses;
  }

  private void read(String program) {
    switch (program) {
      case "rm" ->
          add(arguments.has("-r", "-R", "--recursive") ? Kind.DELETE_TREE : Kind.DELETE, operands);
      case "rmdir", "unlink", "shred" -> add(Kind.DELETE, operands);
      case "mkdir" -> add(Kind.MAKE_DIRECTORY, operands);
      case "touch", "tee", "truncate", "mkfifo", "sponge" -> add(Kind.WRITE, operands);
      case "chmod", "chown", "chgrp" -> {
        // In chmod -x FILE, the mode looks like a flag.
        boolean modeIsFlag = program.equals("chmod") && arguments.has("-x", "-w", "-r");
        add(Kind.WRITE, modeIsFlag || arguments.has("--reference") ? operands : afterFirst());
      }
      case "cp", "mv", "ln", "install" -> transfer(program);
      case "dd" -> {
        add(Kind.READ, prefixed("if="));
        add(Kind.WRITE, prefixed("of="));
      }
      case "find" -> {
        if (arguments.has("-delete")) {
          uses.add(new FileUse(Kind.DELETE_TREE, Word.gap("what find matches")));
        }
      }
      case "perl", "ruby" -> {
        boolean inline = arguments.has("-e", "-E");
        add(arguments.has("-i") && inline ? Kind.WRITE : Kind.MENTION, operands);
      }
      case "curl" -> {
        add(Kind.WRITE, values("-o", "--output"));
        add(Kind.READ, values("-T", "--upload-file"));
        for (Word data : values("-d", "--data", "--data-binary", "--json", "-F", "--form")) {
          int at = data.text().indexOf('@');
          if (at == 0 || data.text().startsWith("=@", at - 1)) {
            add(Kind.READ, List.of(data.withText(data.text().substring(at + 1))));
          }
        }
      }
      case "wget" -> add(Kind.WRITE, values("-O", "--output-document"));
      case "git" -> add(Kind.WRITE, values("--output"));
      default -> other(program);
    }
  }

  private void other(String program) {
    if (SEARCHERS.contains(program)) {
      List<Word> scripts = values("-e", "--regexp", "--expression");
      boolean scriptInFlag = !scripts.isEmpty() || arguments.has("-f", "--file", "--files");
      boolean inPlace = Set.of("sed", "yq").contains(program) && arguments.has("-i", "--in-place");
      // BSD sed takes an empty backup suffix as a word of its own.
      if (inPlace && !operands.isEmpty() && operands.get(0).text().isEmpty()) {
        operands.remove(0);
      }
      add(inPlace ? Kind.WRITE : Kind.READ, scriptInFlag ? operands : afterFirst());
      if (program.equals("sed")) {
        sedWrites(scriptInFlag || operands.isEmpty() ? scripts : operands.subList(0, 1));
      }
    } else if (READERS.contains(program)) {
      add(Kind.READ, operands);
      add(Kind.WRITE, program.equals("sort") ? values("-o", "--output") : List.of());
    } else if (!BLIND.contains(program)) {
      add(Kind.MENTION, operands);
    }
  }

  private void sedWrites(List<Word> scripts) {
    for (Word script : scripts) {
      Matcher write = SED_WRITE.matcher(script.text());
      // Text that a delimiter follows is a pattern or a replacement, as in s/w x/y/.
      if (write.find() && !write.group(1).matches(".*[/|][gpdiI]*")) {
        add(Kind.WRITE, List.of(script.withText(write.group(1))));
      }
    }
  }

  private void transfer(String program) {
    if (program.equals("install") && arguments.has("-d")) {
      add(Kind.MAKE_DIRECTORY, operands);
      return;
    }
    List<Word> folders = values("-t", "--target-directory");
    if (operands.isEmpty() || (folders.isEmpty() && operands.size() == 1)) {
      // The rest comes from xargs or a variable.
      add(Kind.REPLACE, operands.stream().filter(word -> !word.isFixed()).toList());
      return;
    }
    Word target = folders.isEmpty() ? operands.remove(operands.size() - 1) : folders.get(0);
    boolean links = program.equals("ln");
    boolean spares = links ? !arguments.has("-f", "--force") : arguments.has("-n", "--no-clobber");
    Kind kind = spares || arguments.has("-b", "--backup") ? Kind.WRITE : Kind.REPLACE;
    boolean exact = arguments.has("-T", "--no-target-directory") || (links && arguments.has("-n"));
    for (Word source : operands) {
      if (!links || !arguments.has("-s", "--symbolic")) {
        uses.add(new FileUse(program.equals("mv") ? Kind.MOVE_AWAY : Kind.READ, source));
      }
      uses.add(new FileUse(kind, target, exact ? null : source));
    }
  }

  private List<Word> afterFirst() {
    return operands.subList(Math.min(1, operands.size()), operands.size());
  }

  private List<Word> prefixed(String prefix) {
    return operands.stream()
        .filter(word -> word.text().startsWith(prefix))
        .map(word -> word.withText(word.text().substring(prefix.length())))
        .toList();
  }

  private List<Word> values(String... flags) {
    List<Word> values = new ArrayList<>();
    for (CommandArguments.Flag flag : arguments.find(flags)) {
      if (flag.value() != null) {
        values.add(words.get(flag.index()).withText(flag.value()));
      }
    }
    return values;
  }

  private void add(Kind kind, List<Word> paths) {
    for (Word path : paths) {
      if (!path.text().equals("-") && !path.text().isEmpty()) {
        uses.add(new FileUse(kind, path));
      }
    }
  }
}
