/**
 * The checks of {@code plinth doctor}. To add one, implement {@link Check} and list it in {@link
 * Doctor}.
 */
@NullMarked
package dev.plinth.supervisor.cli.doctor;

import org.jspecify.annotations.NullMarked;
