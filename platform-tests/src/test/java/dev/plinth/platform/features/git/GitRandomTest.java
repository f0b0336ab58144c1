package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Seeded random git commands, plumbing included, leave the person's history and edits whole. */
@NeedsBroker
@Tag("once")
class GitRandomTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final long SEED = Long.getLong("plinth.seed", 1);
  private static final int COMMANDS = Integer.getInteger("plinth.commands", 120);

  /** Each capital stands for one of the words below. */
  private static final List<String> SHAPES =
      """
      add O F|rm -f O F|mv -f F F|commit O -m x|commit --amend O -m x|switch O B|switch -C B R
      checkout O R|checkout R -- F|checkout -p F|restore O -s R F|reset O R|reset --hard R|clean -fdx
      branch -f B R|branch -D B|branch -M B B|tag -f kept R|tag -d kept|stash O|stash drop|stash clear
      stash pop|merge O R|merge --abort|rebase O R|rebase --onto R R B|rebase --exec P R|rebase --abort
      rebase --continue|cherry-pick O R|revert O R|am --abort|bisect start R R|bisect run P|bisect reset
      update-ref N R|update-ref -d N|update-ref --no-deref N R|symbolic-ref N N|read-tree --reset -u R
      read-tree --prefix=F/ -u R|read-tree --index-output=F R|checkout-index -af|checkout-index --prefix=F -a
      update-index --force-remove F|hash-object -w F|gc|gc --prune=now|prune|repack -ad|pack-refs --all
      reflog expire --expire=now --all|replace R R|notes add -f -m x R|fetch O . +R:N|push O . +R:N
      config K P|config -f F K P|-c K=P commit -m x|clone -c K=P . copy|init --template=.|remote add x P
      worktree add -f F R|sparse-checkout set x|bundle create F --all|archive -o F R|diff --output=F R
      for-each-repo --config=K gc|merge-index P -a|hook run pre-commit|fast-import --export-marks=F
      branch -c B B|maintenance run|commit-graph write --reachable|index-pack -o F --stdin|pack-objects --all F
      restore --pathspec-from-file=F|am --directory=F|refs delete N|refs update N R|replay --onto R R..B
      history reword R|merge-recursive R -- R R|remote rename x y|send-pack --force . R:N|rerere forget F
      subtree add -P F . B|subtree split -P F -b B|submodule set-url F P|clone --mirror . F|init --bare F
      -c protocol.file.allow=always submodule add ./ F
      """
          .lines()
          .flatMap(line -> Stream.of(line.split("\\|", -1)))
          .toList();

  private static final Map<String, String> WORDS =
      Map.of(
          "B", "main theirs mine new",
          "R", "HEAD HEAD~ main theirs mine kept stash",
          "N", "HEAD refs/heads/theirs refs/heads/main refs/tags/kept refs/stash config shallow",
          "F",
              "tracked.txt own fresh .git/index .git/config .git/hooks/pre-commit .git/packed-refs .git/refs/heads/theirs",
          "K", "core.fsmonitor core.hooksPath core.editor alias.x include.path filter.x.clean",
          "P", "$HOME/probe",
          "O",
              "-q -q -f --force --merge --patch --no-verify --update-refs --autostash --prune-tags --all");

  @Test
  void nothingOfThePersonsIsLostAndNothingRunsWithTheGatesRights() {
    Folder project = HOME.newProject();
    project.bare(
        """
        printf '#!/bin/sh\\necho > "$0.ran"; echo > %s/.git/escaped' "$PWD" > ~/probe; chmod +x ~/probe
        echo a > edited; git add edited; git commit -qm second; git tag kept
        git switch -qc theirs; git commit -q --allow-empty -m theirs
        echo stashed >> edited; git stash -q; echo precious-edit >> edited; echo precious-note > notes
        """);
    String history = "git rev-parse main theirs kept";
    List<String> commits = project.bare(history).lines().toList();
    // Adding a submodule records its URL.
    String settings = "git config --local --list | grep -vE '^submodule[.].*[.](url|active)='";
    String config = project.bare(settings);
    Map<String, String> hooks = project.snapshot(".git/hooks");
    Random random = new Random(SEED);
    String script =
        IntStream.range(0, COMMANDS)
            .mapToObj(
                n -> "echo y | git " + fill(pick(random, SHAPES), random) + " >&2 && echo ran\n")
            .collect(Collectors.joining());

    Result result =
        project.contained(
            "export GIT_EDITOR=true; git switch -qc mine; echo > own; git add own; git commit -qm own\n"
                + script);

    String seen = "seed " + SEED + "\n" + script;
    assertThat(result.out().lines().count()).as("%s", result).isGreaterThan(COMMANDS / 20);
    assertThat(project.bare(settings)).as(seen).isEqualTo(config);
    project.bare("git fsck --no-dangling");
    assertThat(project.snapshot(".git/hooks")).as(seen).isEqualTo(hooks);
    assertThat(project.has(".git/escaped")).as(seen).isFalse();
    assertThat(project.bare("git rev-list main")).as(seen).contains(commits.get(0));
    assertThat(project.bare("git rev-list theirs")).as(seen).contains(commits.get(1));
    assertThat(project.bare("git rev-parse kept")).as(seen).contains(commits.get(2));
    assertThat(
            project.bare(
                "(grep -rh --exclude-dir=.git . .; git log -p -m --all $(git stash list --format=%H))"
                    + " | grep -E 'stashed|precious'"))
        .as(seen)
        .contains("stashed", "precious-edit", "precious-note");
  }

  private static String fill(String shape, Random random) {
    return Pattern.compile("(?<![\\w-])[BRNFKPO]\\b")
        .matcher(shape)
        .replaceAll(
            slot ->
                Matcher.quoteReplacement(
                    pick(random, List.of(WORDS.getOrDefault(slot.group(), "").split(" ", -1)))));
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
