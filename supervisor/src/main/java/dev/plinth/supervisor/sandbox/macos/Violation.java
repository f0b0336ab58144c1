package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.sandbox.NetworkRules;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One refusal, as the kernel logs it.
 *
 * @param tag says which command's policy refused
 */
record Violation(String operation, String target, String tag) {
  static final String TAG_PREFIX = "dev.plinth.call.";

  private static final Pattern MESSAGE =
      Pattern.compile(
          "(?s)Sandbox: .{0,64}?\\(\\d+\\) deny\\(\\d+\\) ([a-z*-]+) ?(.*)\n("
              + Pattern.quote(TAG_PREFIX)
              + "[\\w.]+)\\s*");

  /** What macOS's own libraries try in nearly every process, and do without. */
  private static final Pattern NOISE =
      Pattern.compile(
          "/private/var/run/(mDNSResponder|syslog)|/dev/.*|.*/hsperfdata_.*|.*/\\.CFUserTextEncoding|.*/__pycache__(/.*)?");

  /** Reads a line of {@code log stream --style ndjson}. Empty if it is about something else. */
  static Optional<Violation> parse(String line) {
    try {
      Matcher message =
          MESSAGE.matcher(Json.parse(line.getBytes(StandardCharsets.UTF_8)).text("eventMessage"));
      return message.matches()
          ? Optional.of(new Violation(message.group(1), message.group(2), message.group(3)))
          : Optional.empty();
    } catch (IOException heading) {
      return Optional.empty();
    }
  }

  /** The denial in the words that other systems use. Null if it is not worth telling. */
  @Nullable Denial explain(FileRules files, NetworkRules network) {
    boolean isPath = target.startsWith("/") && target.indexOf('\0') < 0;
    if (NOISE.matcher(target).matches()) {
      return null;
    }
    if (isPath && operation.startsWith("file-write")) {
      return explainChange(files);
    }
    if (isPath && operation.startsWith("file-read")) {
      return orSeatbelt(files.judgeRead(target), Denial.Kind.READ, "Do without it.");
    }
    if (isPath && operation.startsWith("network")) {
      return orSeatbelt(
          operation.equals("network-outbound") ? network.judgeSocket(target) : null,
          Denial.Kind.SOCKET,
          "Put the socket under $TMPDIR.");
    }
    if (operation.startsWith("network")) {
      return orSeatbelt(
          null,
          Denial.Kind.NETWORK,
          "Use the proxy in $HTTPS_PROXY, or ask the person to add a local port to network.listen.");
    }
    if (operation.equals("forbidden-exec-sugid") || target.equals("com.apple.sysmond")) {
      return orSeatbelt(
          null,
          Denial.Kind.EXEC,
          "ps, pgrep and setuid programs cannot run here. Use $! and kill -0.");
    }
    return operation.equals("signal")
        ? orSeatbelt(null, Denial.Kind.SIGNAL, "Signal only what this command started.")
        : null;
  }

  private Denial explainChange(FileRules files) {
    boolean removes = operation.equals("file-write-unlink");
    Act act =
        removes ? Act.REMOVE : operation.equals("file-write-create") ? Act.CREATE : Act.MODIFY;
    Denial denial = files.judgeWrite(target, act);
    if (denial == null && act != Act.MODIFY) {
      // A rename is logged as a removal or a creation.
      denial = files.judgeWrite(target, removes ? Act.MOVE_AWAY : Act.REPLACE);
    }
    return orSeatbelt(
        denial, removes ? Denial.Kind.DELETE : Denial.Kind.WRITE, "Use another path.");
  }

  private Denial orSeatbelt(@Nullable Denial known, Denial.Kind kind, String remedy) {
    return known != null
        ? known
        : new Denial(
            kind,
            target,
            "seatbelt",
            "the macOS policy does not allow " + operation + " there",
            remedy);
  }
}
