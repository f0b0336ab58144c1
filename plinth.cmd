@echo off
rem Runs this checkout's build of Plinth, and builds it if it is missing. --rebuild builds it anew.
setlocal EnableExtensions DisableDelayedExpansion
call :locate
if "%~1" == "--rebuild" goto rebuild
if not exist "%PLINTH_LAUNCH_BUILT%" call :build
if not exist "%PLINTH_LAUNCH_BUILT%" exit /b 125
rem Without call, which would expand the arguments again.
"%PLINTH_LAUNCH_BUILT%" %*

:rebuild
rem Windows cannot replace the jars of a running supervisor.
if exist "%PLINTH_LAUNCH_BUILT%" call "%PLINTH_LAUNCH_BUILT%" stop
call :build
exit /b %ERRORLEVEL%

:build
if not defined PLINTH_LAUNCH_MAVEN goto missing
echo plinth: building, which takes a minute. 1>&2
pushd "%PLINTH_LAUNCH_CHECKOUT%"
call "%PLINTH_LAUNCH_MAVEN%" -q -B -Dquick -Dmaven.test.skip -pl supervisor -am package 1>&2 <nul
set PLINTH_LAUNCH_STATUS=%ERRORLEVEL%
popd
if "%PLINTH_LAUNCH_STATUS%" == "0" exit /b 0
echo plinth: the build failed. It needs a 64-bit JDK 17 or later. 1>&2
exit /b 125

:missing
echo plinth: building needs Maven. Install it, and put mvn on PATH. 1>&2
exit /b 125

:locate
rem Only in a subroutine is this the script's own folder, however the script was named.
set "PLINTH_LAUNCH_CHECKOUT=%~dp0"
set "PLINTH_LAUNCH_BUILT=%~dp0supervisor\target\plinth\bin\plinth.cmd"
rem A bare mvn would be looked for in the current folder first.
for %%m in (mvn.cmd) do set "PLINTH_LAUNCH_MAVEN=%%~$PATH:m"
exit /b 0
