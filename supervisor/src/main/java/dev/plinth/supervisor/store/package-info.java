/** Small files in the nest: their JSON, their locks and how they are replaced. */
@NullMarked
package dev.plinth.supervisor.store;

import org.jspecify.annotations.NullMarked;
