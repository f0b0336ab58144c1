# Runs the action's step on Windows, and unpacks or builds Plinth on first use.
$ErrorActionPreference = 'Stop'

# cmd takes one line, and a step ends at its first failure.
$lines = @("$env:PLINTH_STEP_RUN" -split '\r?\n' | ForEach-Object Trim | Where-Object { $_ })
if (-not $lines) { throw 'the run input is empty' }

# The job's own Java may be too old. GitHub's images name their others in these variables.
$jobJdk = $env:JAVA_HOME
$jdk = $env:JAVA_HOME_17_X64 ?? $env:JAVA_HOME_21_X64 ?? $jobJdk

$checkout = (Resolve-Path -LiteralPath "$PSScriptRoot/../..").Path
$distribution = Join-Path $checkout 'supervisor/target/plinth'
if (Test-Path -LiteralPath $distribution) {
  # An earlier step's commands may have changed the archive or the sources.
} elseif ($env:PLINTH_STEP_ARCHIVE) {
  $unpacked = (New-Item -ItemType Directory -Force -Path "$distribution.new").FullName
  & "$env:SystemRoot/System32/tar.exe" -xzf $env:PLINTH_STEP_ARCHIVE --strip-components=1 -C $unpacked
  if ($LASTEXITCODE) { exit $LASTEXITCODE }
  Move-Item -LiteralPath $unpacked -Destination $distribution
} else {
  # Commands can write ~/.m2, and a job may restore it from an earlier run's cache.
  $repository = 'supervisor/target/action-repository'
  if (Test-Path -LiteralPath "$checkout/$repository") { Remove-Item -LiteralPath "$checkout/$repository" -Recurse -Force }
  $given = $env:MAVEN_OPTS
  $env:MAVEN_OPTS = "$given -Dmaven.repo.local=$repository"
  $env:JAVA_HOME = $jdk
  & "$checkout/plinth.cmd" --rebuild
  $env:JAVA_HOME = $jobJdk
  $env:MAVEN_OPTS = $given
  if ($LASTEXITCODE) { exit $LASTEXITCODE }
}

$options = @('--unattended', '--profile', ($env:PLINTH_STEP_PROFILE ? $env:PLINTH_STEP_PROFILE : 'ci'))
if ($env:PLINTH_STEP_REPORT) { $options += '--report', $env:PLINTH_STEP_REPORT }

# Not through plinth.cmd, where cmd would act on the text before Plinth has judged it.
$java = $jdk ? "$jdk/bin/java" : 'java'
& $java -jar (Join-Path $distribution 'lib/plinth.jar') run @options -c ($lines -join ' && ')
exit $LASTEXITCODE
