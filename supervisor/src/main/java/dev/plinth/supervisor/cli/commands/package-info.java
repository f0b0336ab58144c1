/** The subcommands. */
@NullMarked
package dev.plinth.supervisor.cli.commands;

import org.jspecify.annotations.NullMarked;
