package dev.plinth.supervisor.base.windows;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsPathsTest {
  private static final String HERE = "C:\\Work";

  private final WindowsPaths paths =
      new WindowsPaths(
          new ModelDrives()
              .files("C:\\Work\\.git\\config")
              .shortName("C:\\Work\\.git", "GIT~1")
              .shortName("C:\\Work\\.git", "PLAIN")
              .link("C:\\Work\\junction", "\\??\\C:\\Work\\.git")
              .link("C:\\Work\\mount", "\\??\\" + ModelDrives.VOLUME + "\\")
              .link("C:\\Work\\sub\\relative", "..\\junction")
              .link("C:\\Work\\away", "\\??\\UNC\\example.com\\share")
              .link("C:\\Work\\loop", "loop")
              .link("C:\\Work\\odd", null)
              .drive("S:", "\\??\\C:\\Work")
              .drive("W:", "\\Device\\P9Rdr\\;W:000000000001e240\\wsl$\\Ubuntu"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".GIT\\hooks\\new",
        "git~1\\hooks\\new",
        "plain\\hooks\\new",
        "JUNCTION\\hooks\\new",
        "sub\\relative\\hooks\\new",
        "mount\\work\\.git\\hooks\\new",
        "s:\\.git\\hooks\\new",
        "\\\\?\\" + ModelDrives.VOLUME + "\\Work\\.git\\hooks\\new"
      })
  void everyAliasLeadsToTheLongName(String spelling) {
    assertThat(paths.resolve(spelling, HERE).location())
        .isEqualTo(new WindowsLocation.Local("C:\\Work\\.git\\hooks\\new"));
  }

  @Test
  void aLinkToAShareIsReadAndNotFollowed() {
    assertThat(paths.resolve("away\\x", HERE).location())
        .isEqualTo(new WindowsLocation.Remote("\\\\example.com\\share\\x"));
    assertThat(paths.list("away", HERE)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"loop\\x", "odd\\x"})
  void aLinkThatLeadsNowhereKnownIsUnknown(String spelling) {
    assertThat(paths.resolve(spelling, HERE).location())
        .isInstanceOf(WindowsLocation.Unknown.class);
  }

  @Test
  void aMappedDriveShowsItsShare() {
    assertThat(paths.unmapped("W:\\home")).isEqualTo("\\\\wsl$\\Ubuntu\\home");
    assertThat(paths.unmapped(HERE)).isEqualTo(HERE);
  }
}
