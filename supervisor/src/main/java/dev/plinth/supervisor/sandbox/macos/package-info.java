/** Containment on macOS, with Seatbelt. The policy can be written on any system. */
@NullMarked
package dev.plinth.supervisor.sandbox.macos;

import org.jspecify.annotations.NullMarked;
