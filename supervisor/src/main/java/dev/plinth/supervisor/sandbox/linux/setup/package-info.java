/** What every Linux tier is built from: namespaces, mounts and Landlock rules. */
@NullMarked
package dev.plinth.supervisor.sandbox.linux.setup;

import org.jspecify.annotations.NullMarked;
