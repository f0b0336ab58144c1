/** The programs that git is configured to start, such as editors and filters. */
@NullMarked
package dev.plinth.supervisor.features.git.helpers;

import org.jspecify.annotations.NullMarked;
