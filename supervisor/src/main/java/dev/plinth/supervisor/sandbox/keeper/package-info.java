/**
 * The supervisor's side of the keeper, the C program that holds a session and starts its commands.
 */
@NullMarked
package dev.plinth.supervisor.sandbox.keeper;

import org.jspecify.annotations.NullMarked;
