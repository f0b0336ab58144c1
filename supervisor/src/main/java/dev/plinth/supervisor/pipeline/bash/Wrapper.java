package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.rules.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A program that starts the command in its later arguments.
 *
 * @param valued its flags that take the next word
 * @param operands how many operands of its own come before the command
 */
record Wrapper(Set<String> valued, int operands) {
  private static final Map<String, Wrapper> KNOWN = new HashMap<>();

  static {
    add("command builtin nohup setsid busybox unbuffer chronic coproc", 0, "");
    add("exec", 0, "-a");
    add("env", 0, "-u -C -S -P --unset --chdir --split-string");
    add("time", 0, "-f -o --format --output");
    add("timeout gtimeout", 1, "-k -s --kill-after --signal");
    add("nice ionice", 0, "-n -c --adjustment --class");
    add("stdbuf", 0, "-i -o -e");
    add("taskset chrt", 1, "");
    add("flock", 1, "-w -E --timeout");
    add("caffeinate", 0, "-t -w");
    add("watch", 0, "-n --interval");
    add("strace ltrace", 0, "-e -o -p -s -u -E -P");
    add("xvfb-run", 0, "-n -s -f -e");
    add("xargs", 0, "-I -n -P -L -d -a -E -s -J --max-args --max-procs --delimiter --arg-file");
    add("sudo doas pkexec run0", 0, "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir");
  }

  private static void add(String names, int operands, String valued) {
    for (String name : Words.split(names)) {
      KNOWN.put(name, new Wrapper(Set.copyOf(Words.split(valued)), operands));
    }
  }

  static @Nullable Wrapper named(String program) {
    return KNOWN.get(program);
  }

  /** The index of the first word after the wrapper's own flags and operands. */
  int innerStart(List<String> words) {
    List<Integer> found = new CommandArguments(words, valued).operandIndexes();
    int skipped = operands + (!found.isEmpty() && words.get(found.get(0)).equals("-") ? 1 : 0);
    return skipped < found.size() ? found.get(skipped) : words.size();
  }
}
