/** Reads profile files and lays them over each other. */
@NullMarked
package dev.plinth.profiles.config;

import org.jspecify.annotations.NullMarked;
