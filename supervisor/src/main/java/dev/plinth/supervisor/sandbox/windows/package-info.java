/** The Windows backend, which supervises commands in Job Objects and does not contain them. */
@NullMarked
package dev.plinth.supervisor.sandbox.windows;

import org.jspecify.annotations.NullMarked;
