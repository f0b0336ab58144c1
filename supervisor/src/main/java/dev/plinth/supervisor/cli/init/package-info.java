/** Helps a person to a working profile: from a project's tools, and from a command's denials. */
@NullMarked
package dev.plinth.supervisor.cli.init;

import org.jspecify.annotations.NullMarked;
