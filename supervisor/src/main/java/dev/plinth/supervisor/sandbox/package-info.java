/** What every operating system's backend offers. Nothing here is particular to one of them. */
@NullMarked
package dev.plinth.supervisor.sandbox;

import org.jspecify.annotations.NullMarked;
