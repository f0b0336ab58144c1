package dev.plinth.supervisor.agents.stdio;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The named arguments of a request. Null counts as absent. */
public final class Params {
  /** An argument is missing, unknown or malformed. */
  public static final class Invalid extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Invalid(String message) {
      super(message);
    }
  }

  private final Map<String, ?> values;

  public Params(Map<String, ?> values) {
    this.values = values;
  }

  /** Refuses any other name, since a misspelt limit must not be dropped in silence. */
  public Params only(Collection<String> known) {
    for (String name : values.keySet()) {
      if (!known.contains(name)) {
        throw new Invalid(
            "there is no argument \"%s\". Use: %s.".formatted(name, String.join(", ", known)));
      }
    }
    return this;
  }

  public Params only(String... known) {
    return only(List.of(known));
  }

  public boolean has(String name) {
    return values.get(name) != null;
  }

  /** The one of these names that is given. */
  public String oneOf(String... names) {
    List<String> given = Stream.of(names).filter(this::has).toList();
    if (given.size() != 1) {
      throw new Invalid("give exactly one of: " + String.join(", ", names) + ".");
    }
    return given.get(0);
  }

  /** A string or a number, as an id is. */
  public Object id(String name) {
    return values.get(name) instanceof Number number ? number : text(name);
  }

  public String text(String name) {
    return typed(name, String.class, "a string");
  }

  /** Text for the operating system: a command, a path or a URL. */
  public String word(String name) {
    return asSystemSeesIt(name, text(name));
  }

  public List<String> words(String name) {
    List<?> list = typed(name, List.class, "a list of strings");
    if (list.isEmpty() || !list.stream().allMatch(String.class::isInstance)) {
      throw wrong(name, "a list of one string or more");
    }
    return list.stream().map(word -> asSystemSeesIt(name, (String) word)).toList();
  }

  public Path path(String name) {
    try {
      return OsText.path(word(name));
    } catch (InvalidPathException e) {
      throw wrong(name, "a path");
    }
  }

  /** The folder that {@code cwd} names, from {@code base}; that itself if it is absent. */
  public Path directory(Path base) {
    Path folder = has("cwd") ? base.resolve(path("cwd")) : base;
    if (!Files.isDirectory(folder)) {
      throw wrong("cwd", "a folder that exists, and " + OsText.of(folder) + " is not");
    }
    return LinkResolver.resolve(folder);
  }

  public boolean flag(String name) {
    return has(name) && typed(name, Boolean.class, "true or false");
  }

  public int count(String name, int otherwise) {
    if (!has(name)) {
      return otherwise;
    }
    String expected = "a whole number from 1 to " + Integer.MAX_VALUE;
    Number number = typed(name, Number.class, expected);
    if (number.intValue() < 1 || number.intValue() != number.doubleValue()) {
      throw wrong(name, expected);
    }
    return number.intValue();
  }

  public @Nullable Duration millis(String name) {
    return has(name) ? Duration.ofMillis(count(name, 0)) : null;
  }

  /** What is judged must be what runs, so a NUL cannot cut it short, nor escapes disguise it. */
  private static String asSystemSeesIt(String name, String text) {
    if (text.indexOf('\0') >= 0) {
      throw wrong(name, "free of NUL characters");
    }
    return OsText.decode(OsText.encode(text));
  }

  private <T> T typed(String name, Class<T> type, String expected) {
    Object value = values.get(name);
    if (value == null || !type.isInstance(value)) {
      throw wrong(name, expected);
    }
    return type.cast(value);
  }

  private static Invalid wrong(String name, String expected) {
    return new Invalid("\"" + name + "\" must be " + expected + ".");
  }
}
