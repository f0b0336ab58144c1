package dev.plinth.profiles.paths;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "the table holds Linux's paths")
class MountTableTest {
  private static final MountTable TABLE =
      new MountTable(
          """
          1 0 0:1 / / rw - overlay overlay rw
          2 1 8:1 /runner/temp/home /home/me rw - ext4 /dev/sda1 rw
          3 1 8:1 /runner/temp /job\\040temp rw - ext4 /dev/sda1 rw
          4 1 8:1 /runner/temp/home/.ssh/id /key rw - ext4 /dev/sda1 rw
          5 3 0:2 / /job\\040temp/home/.cache rw - tmpfs tmpfs rw
          6 1 0:3 / /etc/keys/team rw - tmpfs tmpfs rw
          7 1 0:3 / /team rw - tmpfs tmpfs rw
          8 1 0:4 net:[4026531840] /run/netns/a rw - nsfs nsfs rw
          """);

  @ParameterizedTest
  @CsvSource({
    "/home/me/.bashrc, /job temp/home/.bashrc",
    "/home/me/.ssh, /job temp/home/.ssh;/key",
    "/etc/keys, /team",
    "/home/me/.cache/covered, ''",
    "/etc/profile, ''"
  })
  void findsEveryOtherName(String path, String aliases) {
    assertThat(
            String.join(
                ";", TABLE.aliases(Path.of(path)).stream().map(Path::toString).sorted().toList()))
        .isEqualTo(aliases);
  }
}
