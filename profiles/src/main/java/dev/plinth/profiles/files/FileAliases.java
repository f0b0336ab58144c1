package dev.plinth.profiles.files;

import java.io.IOException;
import java.util.List;

/** What only Windows can tell about a file. It can add refusals, and never lifts one. */
public interface FileAliases {
  /** The file's hard links. Empty if it does not exist. */
  List<String> otherNames(String path) throws IOException;

  /** Whether PowerShell runs the file when it starts, wherever Documents has been moved to. */
  boolean isPowerShellProfile(String path);
}
