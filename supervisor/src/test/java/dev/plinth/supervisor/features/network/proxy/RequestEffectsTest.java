package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.network.Endpoint;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestEffectsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | GET    | /a?q=mutation             |      |
          false | GET    | /a                        |      | x
          false | GET    | /a?x=1&%5Fmethod=DELETE   |      |
          false | GET    | /graphql?query=m%75tation |      |
          false | DELETE | /graphql                  | json | {"query": "{a}"}
          true  | POST   | /graphql                  | json | {"query": "query{mutationType}", "variables": {"a": "mutation"}}
          false | POST   | /graphql                  | json | {"query": "query A{a} mutation B{b}", "operationName": "B"}
          false | POST   | /graphql                  | json | {"query": "\\u006dutation{a}"}
          false | POST   | /graphql                  | json | {"query": "mutation{a}", "query": "{a}"}
          false | POST   | /graphql                  | json | {"query": "{a}", "extensions": {"persistedQuery": {}}}
          false | POST   | /graphql                  | json | {"query": "{a}"} {"query": "mutation{a}"}
          false | POST   | /graphql                  | json | [{"query": "mutation{a}"}]
          false | POST   | /graphql                  | x-www-form-urlencoded | {"query": "{a}"}
          false | POST   | /graphql?query=x          | json | {"query": "{a}"}
          false | POST   | /merge;/graphql           | json | {"query": "{a}"}
          true  | POST   | /r.git/git-upload-pack    | x-git-upload-pack-request  | 0014command=ls-refs
          false | POST   | /r.git/git-upload-pack    | x-git-upload-pack-request  | {"body": "x"}
          false | POST   | /r.git/git-receive-pack   | x-git-receive-pack-request | 0000
          true  | POST   | /r/info/lfs/objects/batch | json | {"operation": "download"}
          false | POST   | /r/info/lfs/objects/batch | json | {"operation": "upload"}
          true  | POST   | /npm/-/npm/v1/security/advisories/bulk | json | {}
          """)
  void onlyKnownReadsAreReads(
      boolean reads, String method, String path, @Nullable String type, @Nullable String body) {
    HttpHeaders headers = new DefaultHttpHeaders().set("Content-Type", "application/" + type);
    byte[] bytes = body == null ? new byte[0] : body.getBytes(UTF_8);
    SeenRequest request =
        new SeenRequest(method, true, new Endpoint("api.test", 443), path, headers, bytes, true);
    assertThat(RequestEffects.onlyReads(request)).isEqualTo(reads);
  }
}
