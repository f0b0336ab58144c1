/** What every subcommand is built on: the invocation, shared options and the table of names. */
@NullMarked
package dev.plinth.supervisor.cli;

import org.jspecify.annotations.NullMarked;
