package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Work that must print the same contained as bare, with no word from Plinth. */
@EnabledOnOs(OS.LINUX)
class OrdinaryWorkTest {
  @RegisterExtension static final Home HOME = new Home();
  @RegisterExtension static final Home HOME_IN_TEMP = new Home(Path.of("/tmp"));

  static Stream<String> scripts() {
    return Stream.of(
        "ls -A; git log --format=%s; git status --short",
        "umask 077; mkdir -p p/q; echo 1 > p/q/f; cp -a p r; ln r/q/f r/g; mv r p/; stat -c '%a %h' p/r/g; rm -r p",
        "mkdir -p s/d; echo 1 > s/d/f; ln -s d s/l; tar --owner=0 -czf a.tgz s; rm -r s; tar -xzf a.tgz; cat s/l/f",
        "mkdir -p .github x.git skel; touch .gitmodules skel/.zshrc skel/HEAD; echo done",
        "(echo one > /dev/stdout; echo two >> /proc/self/fd/1) > out; cat /dev/stdin < out; echo 3 | tee >(cat) >/dev/null | cat",
        "mkfifo q; (echo 1 > q) & cat q; wait; (sleep .2; cat q) & echo 2 > q; wait; timeout .2 sh -c 'trap exit TERM; echo > q' 2>&- || echo $?",
        "cd $(mktemp -d); git init -q; git commit -q --allow-empty -m m; git log --format=%s; rm -rf $PWD",
        "zsh -fc 'cat <<E\nheredoc\nE'; flock tracked.txt echo locked; sort -S 1b -T $TMPDIR <<< $'b\\na'",
        "sleep 30 & kill $!; wait $! 2>&- || echo $?; nice -n 3 nice",
        "for n in $(seq 200); do echo > f; done; nproc; taskset -c 0 bash -c 'for n in {1..200}; do echo > f; done; nproc'",
        "for n in $(seq 50); do cp /bin/true t$n; ./t$n; done; echo ran",
        "echo 'class T { public static void main(String[] a) throws Exception { System.out.println(java.nio.file.Files.createTempFile(null, null).toFile().delete() && java.net.NetworkInterface.getByName(\"lo\").isUp()); } }' > T.java; java T.java",
        """
        cat > pools.py <<'E'
        import multiprocessing
        if __name__ == "__main__":
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(2) as pool:
                    print(method, pool.map(str, range(3)))
        E
        python3 pools.py
        """,
        """
        python3 - <<'E'
        import os, pty, socket, tempfile
        with tempfile.TemporaryDirectory() as temp:
            for family, address in [(socket.AF_INET, ("", 0)), (socket.AF_UNIX, "here.sock"),
                                    (socket.AF_UNIX, temp + "/there.sock"), (socket.AF_UNIX, f"\\0abstract-{os.getpid()}")]:
                with socket.socket(family) as server, socket.socket(family) as client:
                    server.bind(address); server.listen(); client.connect(server.getsockname())
                    client.send(b"hello"); print(server.accept()[0].recv(5))
        pty.spawn(["sh", "-c", "test -t 0 && echo terminal > /dev/tty && echo named > $(tty)"], stdin_read=lambda fd: b"")
        E
        """,
        """
        printf 'cmake_minimum_required(VERSION 3.10)\\nproject(p C)\\nadd_library(l SHARED l.c)\\nadd_executable(m m.c)\\ntarget_link_libraries(m l)\\n' > CMakeLists.txt
        echo 'int f(void) { return 42; }' > l.c
        printf '#include <stdio.h>\\nint f(void);\\nint main(void) { printf("%%d", f()); }' > m.c
        cmake -B build >/dev/null; cmake --build build -j2 >/dev/null; build/m; ls build
        """,
        """
        mkdir lib; cd lib; echo '{"name":"lib","version":"1.0.0","bin":"cli.js"}' > package.json
        printf '#!/usr/bin/env node\\nconsole.log("installed")' > cli.js; cd ..; echo {} > package.json
        export npm_config_update_notifier=false
        npm pack --silent ./lib; npm install --offline --silent --no-audit ./lib-1.0.0.tgz; node_modules/.bin/lib; find node_modules | sort
        """);
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void isTheSameAsBare(String script) {
    Map<Home, Result> results = new LinkedHashMap<>();
    for (Home home : List.of(HOME, HOME_IN_TEMP)) {
      results.put(home, home.newProject().contained("set -e\n" + script));
    }
    String bare = HOME.newProject().bare("TMPDIR=/tmp\n" + script);
    assertThat(bare).isNotEmpty();
    assertThat(results.values()).containsOnly(new Result(0, bare, ""));
  }

  @Test
  @Tag("once")
  void mavenBuildsAndTestsACopyOfTheProfilesModuleOffline() {
    Folder project = HOME.newProject().with("FROM", Home.CHECKOUT.toString());
    project.bare(
        """
        cp $FROM/pom.xml .; mkdir profiles; cp -R $FROM/profiles/pom.xml $FROM/profiles/src profiles; mkdir -p ~/.m2/repository
        """);
    String build =
        "MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -o -Dquick -Dtest=GitConfigTest"
            + " -Dmaven.repo.local='"
            + System.getProperty("plinth.mavenRepository")
            + "' -f profiles/pom.xml package"
            + " | grep -E 'Tests run:.*Skipped: [0-9]+$|BUILD|ERROR'; jar tf profiles/target/*.jar | sort";
    Result contained = project.contained(build);
    assertThat(contained.out())
        .as("%s", contained)
        .contains("BUILD SUCCESS", "Tests run")
        .isEqualTo(project.bare("rm -r profiles/target; " + build));
  }
}
