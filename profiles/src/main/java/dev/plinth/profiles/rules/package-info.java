/** The deny, ask and allow rules of a profile. */
@NullMarked
package dev.plinth.profiles.rules;

import org.jspecify.annotations.NullMarked;
