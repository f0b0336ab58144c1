package dev.plinth.supervisor.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.config.ProfileText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The schema and the reference page are written by hand, so they are held to the table of keys. */
class ProfileSchemaTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("plinth.checkout", ".."));

  private final JsonNode schema;

  ProfileSchemaTest() throws IOException {
    schema =
        new ObjectMapper()
            .readTree(
                CHECKOUT.resolve("supervisor/src/main/dist/share/profile.schema.json").toFile());
  }

  @Test
  void theSchemaHasEveryKeyAndNoOther() {
    List<String> names = new ArrayList<>();
    for (Map.Entry<String, JsonNode> top : schema.get("properties").properties()) {
      if (top.getValue().has("properties")) {
        top.getValue()
            .get("properties")
            .fieldNames()
            .forEachRemaining(name -> names.add(top.getKey() + "." + name));
      } else {
        names.add(top.getKey());
      }
    }
    assertThat(names)
        .containsExactlyElementsOf(
            Stream.concat(
                    Stream.of("version", "extends"), Stream.of(Key.values()).map(Key::toString))
                .toList());
  }

  @Test
  void everyShapeAndChoiceOfTheSchemaLoads() {
    for (Key key : Key.values()) {
      JsonNode node = schema.at("/properties/" + key.toString().replace(".", "/properties/"));
      boolean array =
          key.type() == Key.Type.ARGUMENTS
              || (key.type().isList() && key.type() != Key.Type.ASSIGNMENTS);
      assertThat(node.has("items")).as("%s is a list", key).isEqualTo(array);
      JsonNode value = node.has("items") ? node.get("items") : node;
      for (JsonNode choice : value.has("enum") ? value.get("enum") : value.path("examples")) {
        assertThat(ProfileText.setting(key, choice.asText(), "schema").key()).isEqualTo(key);
      }
    }
    assertThat(schema.at("/properties/mode/enum")).hasSize(Mode.values().length + 1);
    assertThat(schema.at("/properties/require/items/enum")).hasSize(Guarantee.values().length);
  }

  @Test
  void theReferencePageHasEveryKey() throws IOException {
    assertThat(Files.readString(CHECKOUT.resolve("docs/profiles.md")))
        .contains(Stream.of(Key.values()).map(key -> "| `" + key + "` |").toList());
  }
}
