/** The protocol of the shim, and the links by which programs start it. */
@NullMarked
package dev.plinth.supervisor.features.git.shim;

import org.jspecify.annotations.NullMarked;
