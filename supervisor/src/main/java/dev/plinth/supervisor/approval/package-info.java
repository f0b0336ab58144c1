/** Asking the person, and remembering what they answered. */
@NullMarked
package dev.plinth.supervisor.approval;

import org.jspecify.annotations.NullMarked;
