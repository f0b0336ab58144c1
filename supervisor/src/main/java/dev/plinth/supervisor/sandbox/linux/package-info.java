/**
 * Containment on Linux: the tiers, their probe, and the namespaces, mounts and Landlock rules of
 * each.
 */
@NullMarked
package dev.plinth.supervisor.sandbox.linux;

import org.jspecify.annotations.NullMarked;
