/** Resolving, matching and listing paths, and reading git's config. No policy. */
@NullMarked
package dev.plinth.profiles.paths;

import org.jspecify.annotations.NullMarked;
