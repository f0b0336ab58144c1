/** The subcommands. Each is loaded by name when first used. */
@NullMarked
package dev.plinth.supervisor.commands;

import org.jspecify.annotations.NullMarked;
