/**
 * Credentials that commands use and never see: their values, certificates, swapping and masking.
 */
@NullMarked
package dev.plinth.supervisor.features.network.credentials;

import org.jspecify.annotations.NullMarked;
