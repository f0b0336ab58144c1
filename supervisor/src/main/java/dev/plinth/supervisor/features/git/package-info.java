/** The git gate: lets real git write its own data, which the floor closes to commands. */
@NullMarked
package dev.plinth.supervisor.features.git;

import org.jspecify.annotations.NullMarked;
