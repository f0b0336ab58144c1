package dev.plinth.supervisor.workspace.authorship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataLossCheckTest {
  @TempDir Path home;

  private Path write(String name, String text) throws IOException {
    Path file = home.resolve("project").resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private List<String> workIn(Path path) {
    return new DataLossCheck(new Nest(home), home.resolve("project")).workIn(path);
  }

  @ParameterizedTest
  @CsvSource({
    "node_modules/p/index.js, '', false",
    "pkg/__pycache__/a.txt, '', false",
    "src/main.o, '', false",
    "target/app.jar, pom.xml, false",
    "sub/build/libs/a.jar, sub/build.gradle.kts, false",
    "out-debug/app, out-debug/CMakeCache.txt, false",
    "env/lib/python3.11/site-packages/a.py, env/pyvenv.cfg, false",
    "env/bin/pip, env/pyvenv.cfg, false",
    "env/lib/a.py, env/pyvenv.cfg, true",
    "tool/main.py, tool/pyvenv.cfg, true",
    "tool/data/rows.json, tool/pyvenv.cfg, true",
    "tool/bin/run, tool/pyvenv.cfg tool/main.py, true",
    "tool/lib/python3.11/site-packages/a.py, tool/pyvenv.cfg tool/main.py, false",
    "build/config.h, build/CMakeCache.txt, false",
    "build/gen/parser.c, build/CMakeCache.txt, false",
    "build/notes.md, build/CMakeCache.txt, true",
    "tool/src/main.c, tool/CACHEDIR.TAG, true",
    "tool/CMakeFiles/id.c, tool/CMakeCache.txt, false",
    "build/app.js, package.json .gitignore, false",
    "build/webpack.js, package.json, true",
    "build/notes.txt, .gitignore, true",
    "target/Main.java, '', true",
    "src/target/Main.java, pom.xml, true",
    "lib/a.c, lib/CMakeCache.txt lib/CMakeLists.txt, true",
    "notes.txt, pyvenv.cfg CACHEDIR.TAG, true",
    ".env.local, package.json .gitignore, true",
  })
  void tellsOutputFromWork(String name, String neighbours, boolean work) throws IOException {
    for (String neighbour : neighbours.isEmpty() ? new String[0] : neighbours.split(" ", -1)) {
      write(neighbour, "\uFEFF/build/\r\n.env.local\r\n");
    }
    assertThat(workIn(write(name, "x"))).hasSize(work ? 1 : 0);
    assertThat(workIn(home.resolve("project")).stream().anyMatch(path -> path.endsWith(name)))
        .isEqualTo(work);
  }

  @Test
  void namesTheWorkInATree() throws IOException {
    write("a/node_modules/p/index.js", "x");
    write("a/b/notes.txt", "x");
    assertThat(workIn(home.resolve("project/a")))
        .singleElement()
        .asString()
        .endsWith("a/b/notes.txt");
    assertThat(workIn(home.resolve("project/absent"))).isEmpty();
  }
}
