package dev.plinth.supervisor.agents.hooks;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;

/** Reads agents' settings. A missing file is empty, and one that cannot be understood throws. */
public final class AgentSettingsFiles {
  private static final int MAX_BYTES = 4 << 20;

  /** Claude Code keeps a history in one of its files, which grows for as long as it is used. */
  private static final int MAX_LARGE_BYTES = 64 << 20;

  private static final int MAX_CACHED = 32;
  private static final JsonFactory LENIENT =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .build();

  /** TOML as JSON, by its text: the parser is too slow to run before every command. */
  private static final Map<String, String> CONVERTED = new ConcurrentHashMap<>();

  private AgentSettingsFiles() {}

  static String text(Path file) {
    return text(file, MAX_BYTES);
  }

  private static String text(Path file, int maxBytes) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      if (attributes.isOther() && file.toRealPath().equals(Path.of("/dev/null"))) {
        return "";
      }
      if (!attributes.isRegularFile() || attributes.size() > maxBytes) {
        throw unusable(
            OsText.of(file), "it is not a regular file of at most " + (maxBytes >> 20) + " MiB");
      }
      String text = Files.readString(file);
      if (text.indexOf('\0') >= 0) {
        throw new CharacterCodingException();
      }
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw unusable(OsText.of(file), "it is not UTF-8; it may have been saved as UTF-16");
    } catch (IOException e) {
      requireAbsent(file, e);
      return "";
    }
  }

  public static Json json(Path file) {
    return json(OsText.of(file), text(file));
  }

  /** All of a file that may be large, and that no agent has written since the person did. */
  public static Json largeJson(Path file) {
    return json(OsText.of(file), text(file, MAX_LARGE_BYTES));
  }

  /**
   * Some values of a file that may be large, with the objects around them.
   *
   * @param wanted for each value, the names that lead to it, where {@code *} is any name
   */
  public static Json jsonParts(Path file, List<List<String>> wanted) {
    return json(OsText.of(file), text(file, MAX_LARGE_BYTES), new NamedValues(wanted));
  }

  static Json json(String source, String text) {
    return json(source, text, null);
  }

  private static Json json(String source, String text, @Nullable TokenFilter filter) {
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    try {
      try (JsonParser all = LENIENT.createParser(text);
          JsonGenerator out = LENIENT.createGenerator(plain)) {
        JsonParser in =
            filter == null
                ? all
                : new FilteringParserDelegate(
                    all, filter, TokenFilter.Inclusion.INCLUDE_ALL_AND_PATH, true);
        while (in.nextToken() != null) {
          out.copyCurrentEvent(in);
        }
      }
      if (filter != null && plain.size() > MAX_BYTES) {
        throw unusable(source, "its settings alone are larger than 4 MiB");
      }
      return plain.size() == 0 ? new Json() : Json.parse(plain.toByteArray());
    } catch (IOException e) {
      // The parser's own message quotes the file, which may hold a key.
      throw unusable(
          source,
          e instanceof JsonProcessingException syntax && syntax.getLocation() != null
              ? "no valid JSON object at line " + syntax.getLocation().getLineNr()
              : "it is not a JSON object");
    }
  }

  public static Json toml(Path file) {
    String text = text(file);
    String converted = text.isBlank() ? "" : CONVERTED.get(text);
    if (converted == null) {
      TomlParseResult toml = Toml.parse(text);
      if (toml.hasErrors()) {
        throw unusable(
            OsText.of(file), "no valid TOML at line " + toml.errors().get(0).position().line());
      }
      if (CONVERTED.size() >= MAX_CACHED) {
        CONVERTED.clear();
      }
      converted = toml.toJson();
      CONVERTED.put(text, converted);
    }
    return json(OsText.of(file), converted);
  }

  /** The files of a folder that have the ending, by name. */
  static List<Path> list(Path folder, String ending) {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        if (OsText.of(entry).endsWith(ending) && !Files.isDirectory(entry)) {
          files.add(entry);
        }
      }
    } catch (DirectoryIteratorException e) {
      throw unusable(OsText.of(folder), "it cannot be listed");
    } catch (IOException e) {
      requireAbsent(folder, e);
    }
    Collections.sort(files);
    return files;
  }

  static PlinthException unusable(String source, String why) {
    return new PlinthException(
        ("cannot read the agent's settings in %s (%s). They may deny commands, so none runs until"
                + " the person repairs them or moves them aside.")
            .formatted(source, why));
  }

  private static void requireAbsent(Path path, IOException failure) {
    if (failure instanceof NoSuchFileException || failure instanceof NotDirectoryException) {
      return;
    }
    for (Path above = path.getParent(); above != null; above = above.getParent()) {
      if (Files.exists(above) && !Files.isDirectory(above)) {
        return;
      }
    }
    throw unusable(OsText.of(path), "it cannot be opened; check its permissions");
  }
}
