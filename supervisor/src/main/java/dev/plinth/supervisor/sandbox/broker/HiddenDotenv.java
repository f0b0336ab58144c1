package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Loaders such as Vite's crash on a .env that exists and cannot be opened, so they read an empty
 * one. Other programs get the error, so that git or tar never takes that for the file's content.
 */
final class HiddenDotenv {
  private static final Pattern NAME = Pattern.compile(".*/\\.env(\\.[^/]+)?");
  private static final Pattern RUNTIME =
      Pattern.compile(".*/(node|nodejs|bun|deno|python|ruby|php)[\\d.]*");

  private HiddenDotenv() {}

  /** Tells of the refusal either way, and throws it unless a loader is reading a .env. */
  static Descriptor openEmpty(TrappedCall caller, PinnedLocation file, SyscallDenied refusal)
      throws IOException {
    String path = file.path();
    Denial denial = refusal.denial;
    if (!denial.rule().equals("secret")
        || !NAME.matcher(path).matches()
        || file.existing().type() != Stat.S_IFREG
        || caller.commandState.files().zoneOf(path) != Zone.WORKSPACE
        || !isRuntime(caller)) {
      throw refusal;
    }
    String reason = denial.reason() + ", so it was read as empty";
    String remedy = "The person can give stand-in values in environment.set.";
    caller
        .commandState
        .callbacks()
        .denials()
        .accept(new Denial(denial.kind(), path, denial.rule(), reason, remedy));
    return ReadCheck.openEmpty();
  }

  private static boolean isRuntime(TrappedCall caller) {
    try {
      Path program = Files.readSymbolicLink(Path.of("/proc/" + caller.thread() + "/exe"));
      return RUNTIME.matcher(OsText.of(program)).matches();
    } catch (IOException unknown) {
      return false;
    }
  }
}
