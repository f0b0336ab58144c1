name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # tests: what runs. proves: the suite that must have run with nothing skipped.
        include:
          - name: Ubuntu with user namespaces
            runner: ubuntu-24.04
            restrict-namespaces: 0
            tier: full
            tests: '**/*Test'
            proves: sandbox.linux.FloorTest
            archive: linux
          - name: Ubuntu without user namespaces
            runner: ubuntu-24.04
            restrict-namespaces: 1
            tier: landlock
            tests: dev/plinth/platform/**/*Test
            proves: sandbox.linux.FloorTest
          - name: macOS
            runner: macos-15
            tier: auto
            tests: dev/plinth/platform/**/*Test
            proves: sandbox.macos.SeatbeltFloorTest
            archive: macos
          - name: Windows
            runner: windows-2025
            tier: auto
            # The other tests set up their homes with a POSIX shell.
            tests: dev/plinth/platform/windows/*Test
            proves: windows.WindowsRunTest
            archive: windows
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - name: Prepare Linux
        if: runner.os == 'Linux'
        env:
          RESTRICT: ${{ matrix.restrict-namespaces }}
        run: |
          .ci/install-tools
          sudo sysctl -w "kernel.apparmor_restrict_unprivileged_userns=$RESTRICT"
      - name: Prepare macOS
        if: runner.os == 'macOS'
        run: |
          mkdir -p platform-tests/target/npm
          cp platform-tests/npm/package.json platform-tests/target/npm
          npm install --prefix platform-tests/target/npm --no-package-lock --ignore-scripts
      - name: Build and test
        env:
          TIER: ${{ matrix.tier }}
          TESTS: ${{ matrix.tests }}
        run: mvn -B package "-Dplinth.tier=$TIER" "-Dtest=$TESTS" -Dsurefire.failIfNoSpecifiedTests=false
      - name: Require that this system's own suite ran
        env:
          SUITE: ${{ matrix.proves }}
        run: grep -E 'Tests run. [1-9].*Skipped. 0,' "platform-tests/target/surefire-reports/dev.plinth.platform.$SUITE.txt"
      - name: Leave only the archive for the action, with its own Java where it has one
        run: |
          archives=(supervisor/target/plinth-*.tar.gz)
          cp "${archives[${#archives[@]} - 1]}" "$RUNNER_TEMP/plinth.tar.gz"
          rm -r supervisor/target/plinth
      - name: Run a step through the action
        uses: ./
        with:
          archive: ${{ runner.temp }}/plinth.tar.gz
          profile: .github/plinth.toml
          run: java -version
      - if: matrix.archive
        uses: actions/upload-artifact@v4
        with:
          name: plinth-${{ matrix.archive }}
          path: supervisor/target/plinth-*.tar.gz
          if-no-files-found: error
