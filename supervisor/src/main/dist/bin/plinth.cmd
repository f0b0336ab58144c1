@echo off
rem Starts the client. It takes the PLINTH_LAUNCH variables out of a command's environment.
setlocal EnableExtensions DisableDelayedExpansion
rem Not as arguments: java.exe would expand wildcards in them, even on another machine's share.
set PLINTH_LAUNCH_ARGUMENTS=%*
call :locate
if not defined PLINTH_LAUNCH_JAVA goto missing
if not exist "%PLINTH_LAUNCH_JAVA%" goto missing
"%PLINTH_LAUNCH_JAVA%" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -jar "%PLINTH_LAUNCH_ROOT%\lib\plinth.jar"
exit /b %ERRORLEVEL%

:missing
echo plinth: no Java was found. Install a 64-bit JDK 17 or later, and set JAVA_HOME or PATH. 1>&2
exit /b 125

:locate
rem Only in a subroutine is this the script's own folder, however the script was named.
rem Its short name lets Java start from a folder outside the ANSI code page, to say what is wrong.
set "PLINTH_LAUNCH_ROOT=%~sdp0.."
rem A bare java would be looked for in the current folder first.
for %%j in (java.exe) do set "PLINTH_LAUNCH_JAVA=%%~$PATH:j"
if defined JAVA_HOME set "PLINTH_LAUNCH_JAVA=%JAVA_HOME%\bin\java.exe"
exit /b 0
