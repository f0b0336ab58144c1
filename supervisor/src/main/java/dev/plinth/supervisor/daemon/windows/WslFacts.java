package dev.plinth.supervisor.daemon.windows;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.SafeText;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a distribution tells about itself before a call is handed over. Asking first keeps wsl.exe's
 * own errors out of the command's streams and exit code.
 *
 * @param searchPath the PATH of a login shell, which {@code wsl --exec} would not set up
 * @param translated each Windows path that was asked about, as a Linux path
 */
record WslFacts(String searchPath, String plinth, List<String> translated) {
  /**
   * Its lines are marked, as a login shell may print others. A Windows folder's plinth is skipped.
   */
  private static final String SCRIPT =
      """
      tell() { printf '\\nplinth-%s:%s\\n' "$1" "$2"; };
      tell name "$WSL_DISTRO_NAME"; tell kernel "$(uname -r)"; tell path "$PATH";
      for path in "$@"; do tell translated "$(wslpath -a -u "$path" 2>/dev/null)"; done;
      IFS=:; set -f;
      for folder in $PATH; do
      case $folder in /*) [ -f "$folder/plinth" ] && [ -x "$folder/plinth" ] || continue;; *) continue;; esac;
      case $(wslpath -w "$folder" 2>/dev/null) in ?:*) ;; *) tell program "$folder/plinth"; break;; esac;
      done; exit 0
      """
          .replace('\n', ' ');

  /** The Linux command that prints a snapshot. */
  static List<String> command(List<String> windowsPaths) {
    return Stream.concat(Stream.of("/bin/sh", "-lc", SCRIPT, "sh"), windowsPaths.stream()).toList();
  }

  /** Reads what wsl.exe printed on both streams, or explains why the call cannot go there. */
  static WslFacts read(int status, byte[] output, List<String> windowsPaths) {
    String text = new String(output, StandardCharsets.UTF_8);
    List<String> translated = values(text, "translated");
    if (status != 0 || translated.size() != windowsPaths.size()) {
      // wsl.exe's own messages are UTF-16 unless it honours WSL_UTF8, and they are localised.
      String said = text.indexOf('\0') < 0 ? text : new String(output, StandardCharsets.UTF_16LE);
      throw new PlinthException(
          "WSL did not start the distribution ("
              + SafeText.line(said.replace("\uFEFF", "").strip().replaceAll("\\s+", " "))
              + "). wsl --list --verbose shows what is installed.");
    }
    String name = SafeText.line(first(text, "name"));
    if (first(text, "kernel").endsWith("-Microsoft")) {
      throw new PlinthException(
          name
              + " runs under WSL1, which has no Linux kernel to contain commands. Convert it with: wsl --set-version "
              + name
              + " 2");
    }
    if (first(text, "program").isEmpty()) {
      throw new PlinthException(
          "Plinth is not installed inside "
              + name
              + ". Install its Linux build there, and put plinth on the PATH in ~/.profile.");
    }
    if (translated.contains("")) {
      throw new PlinthException(
          SafeText.line(windowsPaths.get(translated.indexOf("")))
              + " has no path inside "
              + name
              + ". Mount its drive there, or use another folder.");
    }
    return new WslFacts(first(text, "path"), first(text, "program"), translated);
  }

  private static String first(String text, String key) {
    return values(text, key).stream().findFirst().orElse("");
  }

  private static List<String> values(String text, String key) {
    String mark = "plinth-" + key + ":";
    return text.lines()
        .filter(line -> line.startsWith(mark))
        .map(line -> line.substring(mark.length()))
        .toList();
  }
}
