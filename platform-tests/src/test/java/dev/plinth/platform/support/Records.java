package dev.plinth.platform.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** Reads the JSON that Plinth prints and writes. */
public final class Records {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Records() {}

  public static JsonNode parse(String json) {
    try {
      return MAPPER.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The ledger's records of the folder's workspace that pass the filters of {@code plinth log}. */
  public static List<JsonNode> logged(Folder folder, String... filters) {
    Stream<String> command = Stream.of("log", "--json", "--workspace", ".");
    Result result =
        folder.plinth(Stream.concat(command, Stream.of(filters)).toArray(String[]::new));
    assertThat(result.status()).as("%s", result).isZero();
    return result.out().lines().map(Records::parse).toList();
  }

  /** Starts a session, and returns the folder with {@code PLINTH_SESSION} set to it. */
  public static Folder inSession(Folder folder, String... options) {
    Result started =
        folder.plinth(
            Stream.concat(Stream.of("session", "start"), Stream.of(options))
                .toArray(String[]::new));
    assertThat(started.status()).as("%s", started).isZero();
    return folder.with("PLINTH_SESSION", started.out().strip());
  }
}
