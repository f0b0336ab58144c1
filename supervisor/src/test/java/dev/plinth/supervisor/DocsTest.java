package dev.plinth.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual names only pages, headings, source files and tests that exist. */
class DocsTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("plinth.checkout", ".."));

  /** An inline link or a link's definition, unless it has a scheme. */
  private static final Pattern LINK =
      Pattern.compile("(?m)(?:]\\(|^\\[[^]]+]: )(?!\\w+:)([^)#\\s]*)(?:#([^)\\s]+))?");

  /** A source file's name in brackets, which needs a definition on its page. */
  private static final Pattern SOURCE = Pattern.compile("\\[([A-Z][a-z]\\w+|\\w+\\.c)](?![(:])");

  private static final Pattern TEST = Pattern.compile("`([A-Z]\\w+Test)(?:\\.(\\w+))?`");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

  @Test
  void everyRelativeLinkLeadsToAFileAndItsHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult link : find(LINK, page)) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        if (!Files.exists(target)
            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
          broken.add(page.getFileName() + ": " + link.group());
        }
      }
    }
    assertThat(find(LINK, CHECKOUT.resolve("README.md"))).isNotEmpty();
    assertThat(broken).isEmpty();
  }

  @Test
  void everySourceFileIsLinkedUnderItsOwnName() throws IOException {
    for (Path page : pages()) {
      String text = Files.readString(page);
      for (MatchResult source : find(SOURCE, page)) {
        String name = Pattern.quote(source.group(1));
        Pattern definition = Pattern.compile("(?m)^\\[" + name + "]: .*/" + name + "(\\.java)?$");
        assertThat(definition.matcher(text).find()).as("%s: %s", page, source.group()).isTrue();
      }
    }
    assertThat(find(SOURCE, CHECKOUT.resolve("docs/security.md"))).isNotEmpty();
  }

  @Test
  void everyTestThatIsNamedExists() throws IOException {
    Map<String, String> tests = testSources();
    List<String> missing = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult test : find(TEST, page)) {
        String source = tests.get(test.group(1) + ".java");
        if (source == null
            || (test.group(2) != null && !source.contains(" " + test.group(2) + "("))) {
          missing.add(page.getFileName() + ": " + test.group());
        }
      }
    }
    assertThat(find(TEST, CHECKOUT.resolve("docs/security.md"))).isNotEmpty();
    assertThat(missing).isEmpty();
  }

  private static List<Path> pages() throws IOException {
    return Stream.concat(entries(CHECKOUT).stream(), entries(CHECKOUT.resolve("docs")).stream())
        .filter(path -> path.toString().endsWith(".md"))
        .toList();
  }

  private static Map<String, String> testSources() throws IOException {
    Map<String, String> sources = new HashMap<>();
    for (Path module : entries(CHECKOUT)) {
      Path root = module.resolve("src/test/java");
      if (Files.isDirectory(root)) {
        try (Stream<Path> files = Files.walk(root)) {
          for (Path file : files.filter(Files::isRegularFile).toList()) {
            sources.merge(file.getFileName().toString(), Files.readString(file), String::concat);
          }
        }
      }
    }
    return sources;
  }

  private static List<Path> entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return find(HEADING, page).stream()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** Matches outside code blocks. */
  private static List<MatchResult> find(Pattern pattern, Path page) throws IOException {
    return pattern
        .matcher(Files.readString(page).replaceAll("(?s)```.*?```", ""))
        .results()
        .toList();
  }
}
