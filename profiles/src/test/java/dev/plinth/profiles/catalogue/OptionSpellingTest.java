package dev.plinth.profiles.catalogue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.rules.Words;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionSpellingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          git push --force:*         | git push -f                          | true
          git push --force:*         | git -C a push origin main -uf        | true
          git push --force:*         | git push origin +main                | true
          git push --force:*         | git push origin -- +HEAD:main        | true
          git push -f:*              | git push --force                     | true
          git push -f origin main:*  | git push origin +main                | true
          git push --force*          | git push origin -f                   | true
          git push -f*               | git push origin --force              | true
          git push *--force*         | git push origin +main                | true
          git push * --force         | git push -f origin main              | true
          git push --delete:*        | git push origin :old                 | true
          git push -d:*              | git push origin --del old            | true
          git push --force:*         | git push origin main                 | false
          git push --force:*         | git push --follow-tags               | false
          git push --force:*         | git fetch -f origin +main            | false
          git push --force-with-lease:* | git push --force-with-lease=a:b   | true
          git push --force-with-lease:* | git push --force-w                | true
          git push --force-with-lease:* | git push --force                  | false
          git push --no-verify:*     | git push -n                          | false
          git commit --no-verify:*   | git commit -anm text                 | true
          git commit -n:*            | git commit -m text --no-veri         | true
          git commit --no-verify:*   | git commit -m -n                     | false
          git commit --no-verify:*   | git commit --no-edit                 | false
          git commit --author=a:*    | git commit --auth a                  | true
          git commit --author a:*    | git commit -a --author=a             | true
          git commit --author=a:*    | git commit --author b                | false
          git merge -X theirs:*      | git merge --strategy-option=theirs a | true
          git merge --strategy=ours:* | git merge a -sours                  | true
          git reset --hard:*         | git reset HEAD~1 --har               | true
          git reset --hard           | git reset --ha                       | true
          git reset --hard           | git reset --hard HEAD~1              | false
          git clean -fd              | git clean -d --force                 | true
          git clean -fd              | git clean -fdx                       | false
          git clean -fdxq:*          | git clean -xd --force --quiet        | true
          git branch -D:*            | git branch --delete --force a        | true
          git branch --delete:*      | git branch -D a                      | true
          git branch -D:*            | git branch -d a                      | false
          git add -A:*               | git add --all                        | true
          git add -A:*               | git add -- --all                     | false
          rm -rf:*                   | rm --recursive a --force             | true
          rm -rf:*                   | rm -R a                              | false
          tool --force:*             | tool -f                              | false
          """)
  void aRuleOnAnOptionCoversItsOtherSpellings(String pattern, String command, boolean covered) {
    Rule rule = Rule.parse("sh(" + pattern + ")");
    assertThat(Catalogue.restricts(rule, Words.split(command), Set.of())).isEqualTo(covered);
  }
}
