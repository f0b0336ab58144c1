/** The append-only, hash-chained record of every decision, answer, denial and outcome. */
@NullMarked
package dev.plinth.supervisor.ledger;

import org.jspecify.annotations.NullMarked;
