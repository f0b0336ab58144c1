package dev.plinth.platform.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Skips a test that names a program which this machine lacks. Every script and command of a test
 * passes through here, so no test keeps a list of its own.
 */
public final class RequiredTools {
  /**
   * Where the tests' commands look for programs, after the JDK. {@code plinth.path} replaces it.
   */
  public static final String PATH =
      System.getProperty("plinth.path", "/usr/local/bin:/usr/bin:/bin");

  /** The programs that a machine with only the README's prerequisites may lack. */
  private static final Pattern OPTIONAL =
      Pattern.compile(
          "(?<![\\w.-])(python3 -m (pip|venv)|bwrap|ccache|cmake|curl|gdb|gh|git-lfs|git lfs|git|gpg|gradle|less|make|mvn|node"
              + "|npm|npx|perl|pgrep|ps|python3|setpriv|sqlite3|ssh|ssh-add|ssh-agent|ssh-keygen"
              + "|lsof|musl-gcc|openssl|pre-commit|rg|strace|tmux|unshare|zsh)(?![\\w.:/-])");

  private static final Map<String, Boolean> INSTALLED = new ConcurrentHashMap<>();

  private RequiredTools() {}

  /** Skips the current test unless every optional program that the text names is installed. */
  public static void assumeThoseIn(String text) {
    for (Matcher named = OPTIONAL.matcher(text); named.find(); ) {
      String tool = named.group();
      assumeTrue(
          INSTALLED.computeIfAbsent(tool, RequiredTools::isInstalled),
          tool + " is not installed; .ci/install-tools installs it");
    }
  }

  private static boolean isInstalled(String tool) {
    // Debian ships venv without the module that it needs.
    String test =
        tool.contains(" ")
            ? tool.replace("venv", "ensurepip") + " --version"
            : "command -v " + tool;
    ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", test);
    shell.environment().put("PATH", PATH);
    try {
      return shell.redirectErrorStream(true).redirectOutput(Redirect.DISCARD).start().waitFor()
          == 0;
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
