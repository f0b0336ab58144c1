package dev.plinth.supervisor.features.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProxyVariablesTest {
  @Test
  void theCallersProxyLeavesEveryVariable() {
    String upstream = "http://me:hunter2@proxy.test:3128";
    Map<String, String> environment = new HashMap<>();
    for (String name : List.of("https_proxy", "npm_config_https_proxy", "PIP_PROXY", "MY_PROXY")) {
      environment.put(name, upstream);
    }
    environment.put("GOPROXY", "https://go.example.com");
    environment.put("API_PROXY", "http://localhost:8080");
    environment.put("JAVA_TOOL_OPTIONS", "-Xmx1g -Dhttps.proxyPassword='a hunter2' -Dx=y");
    environment.put("MAVEN_OPTS", "-Dhttp.proxyHost=proxy.test");

    ProxyVariables.apply(environment, 61_100, true);

    assertThat(environment.toString()).doesNotContain("hunter2", "proxy.test");
    assertThat(environment)
        .containsEntry("PIP_PROXY", "http://127.0.0.1:61100")
        .containsEntry("GOPROXY", "https://go.example.com")
        .containsEntry("API_PROXY", "http://localhost:8080");
    assertThat(environment.get("JAVA_TOOL_OPTIONS"))
        .contains("-Xmx1g", "-Dx=y", "-Dhttps.proxyPort=61100");
  }
}
