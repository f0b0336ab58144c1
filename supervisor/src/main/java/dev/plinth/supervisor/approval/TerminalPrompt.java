package dev.plinth.supervisor.approval;

import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One prompt on a terminal that is held for it. */
final class TerminalPrompt {
  static final Duration GLANCE = Duration.ofMillis(100);

  /** Bytes that come closer together than this are one key's sequence, or a paste. */
  private static final Duration BURST_GAP = Duration.ofMillis(30);

  private static final int MAX_TYPED = 64;
  private static final String ESCAPE = "\033";
  private static final Set<String> INTERRUPTS = Set.of("\003", "\004");

  private final PersonTerminal.Dialogue terminal;
  private final Prompt prompt;
  private final CompletableFuture<Answer> answer;
  private final PromptText promptText;

  TerminalPrompt(
      PersonTerminal.Dialogue terminal,
      Prompt prompt,
      CompletableFuture<Answer> answer,
      Palette palette) {
    this.terminal = terminal;
    this.prompt = prompt;
    this.answer = answer;
    promptText = new PromptText(prompt, palette, terminal.columns(), terminal.rows());
  }

  /**
   * Reads keys until one answers. Returns {@link Answer#NOBODY} if the person left instead.
   *
   * @param mayLeave whether the person can leave the prompt pending
   */
  Answer byKey(boolean mayLeave) throws IOException {
    show(false, mayLeave);
    while (!answer.isDone()) {
      String typed = burst();
      if (typed == null) {
        return Answer.NOBODY;
      }
      if (mayLeave && quits(typed)) {
        terminal.write("left pending\n");
        return Answer.NOBODY;
      }
      if (typed.equals("v") && promptText.isCut()) {
        show(true, mayLeave);
      }
      for (Answer choice : prompt.choices()) {
        if (key(choice).equals(typed) || (choice == Answer.CANCEL && INTERRUPTS.contains(typed))) {
          terminal.write(SafeText.line(prompt.label(choice)) + "\n");
          return choice;
        }
      }
    }
    return withdrawn();
  }

  static boolean quits(String typed) {
    return typed.equals("q") || INTERRUPTS.contains(typed);
  }

  /** For a terminal that cannot take single keys: only y or yes grants. */
  Answer byLine() throws IOException {
    Answer approval = prompt.choices().get(0);
    String how = approval == Answer.SESSION ? " for this session" : "";
    terminal.write(promptText.render(false) + "Allow" + how + "? [y/N] ");
    StringBuilder line = new StringBuilder();
    while (!answer.isDone()) {
      int next = terminal.read(GLANCE);
      if (next == PersonTerminal.Dialogue.END) {
        return Answer.NOBODY;
      }
      if (next == '\n' || next == '\r') {
        String word = line.toString().strip().toLowerCase(Locale.ROOT);
        boolean agreed = line.length() < MAX_TYPED && (word.equals("y") || word.equals("yes"));
        return agreed ? approval : Answer.NO;
      }
      if (next >= 0 && line.length() < MAX_TYPED) {
        line.append((char) next);
      }
    }
    return withdrawn();
  }

  private void show(boolean whole, boolean mayLeave) throws IOException {
    String text = promptText.render(whole);
    Map<String, String> labels = new LinkedHashMap<>();
    for (Answer choice : prompt.choices()) {
      labels.put(choice == Answer.CANCEL ? "Esc" : key(choice), prompt.label(choice));
    }
    if (promptText.isCut()) {
      labels.put("v", "view all");
    }
    if (mayLeave) {
      labels.put("q", "quit");
    }
    terminal.write(text + promptText.keys(labels));
  }

  /**
   * What was typed in one go, or null on hang-up. It is compared whole, so that neither an arrow
   * key nor pasted text can answer.
   */
  private @Nullable String burst() throws IOException {
    StringBuilder typed = new StringBuilder();
    int next = terminal.read(GLANCE);
    for (; next >= 0 && !answer.isDone(); next = terminal.read(BURST_GAP)) {
      if (typed.length() < MAX_TYPED) {
        typed.append((char) next);
      }
    }
    String word = typed.toString().replaceFirst("[\r\n]+$", "").toLowerCase(Locale.ROOT);
    if (word.isEmpty() && next == PersonTerminal.Dialogue.END) {
      return null;
    }
    return word.equals("yes") || word.equals("no") ? word.substring(0, 1) : word;
  }

  private Answer withdrawn() throws IOException {
    Answer ended = answer.getNow(Answer.CANCEL);
    terminal.write(
        switch (ended) {
          case EXPIRED -> "expired\n";
          case CANCEL, NOBODY -> "withdrawn\n";
          default -> "answered elsewhere: " + (ended.isYes() ? "yes\n" : "no\n");
        });
    return ended;
  }

  private String key(Answer choice) {
    return switch (choice) {
      case ONCE -> "y";
      case SESSION -> prompt.choices().contains(Answer.ONCE) ? "s" : "y";
      case SESSION_SHELL -> "e";
      case ALWAYS -> "a";
      case ALTERNATIVE -> "b";
      case NO -> "n";
      case NO_FOR_SESSION -> "d";
      case CANCEL, NOBODY, EXPIRED -> ESCAPE;
    };
  }
}
