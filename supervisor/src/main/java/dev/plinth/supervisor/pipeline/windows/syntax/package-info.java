/** Finds the commands in cmd and PowerShell text. What is not understood is reported as a doubt. */
@NullMarked
package dev.plinth.supervisor.pipeline.windows.syntax;

import org.jspecify.annotations.NullMarked;
