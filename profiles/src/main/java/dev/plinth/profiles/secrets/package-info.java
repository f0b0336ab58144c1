/** What counts as a secret: in paths, in variables, in settings files and in text. */
@NullMarked
package dev.plinth.profiles.secrets;

import org.jspecify.annotations.NullMarked;
