package dev.plinth.platform.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/**
 * Marks a test that needs denial lines, limited reads or a new cache, which the mounts tier lacks.
 */
@Retention(RetentionPolicy.RUNTIME)
@DisabledIfSystemProperty(
    named = "plinth.tier",
    matches = "mounts",
    disabledReason = "a stated limit of the mounts tier")
public @interface NotInMountsTier {}
