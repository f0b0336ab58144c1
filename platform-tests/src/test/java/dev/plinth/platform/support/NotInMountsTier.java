package dev.plinth.platform.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.DisabledIf;

/** Marks a test that needs what macOS has but the mounts tier lacks, such as denial lines. */
@Retention(RetentionPolicy.RUNTIME)
@DisabledIf(
    value = "dev.plinth.platform.support.Home#isMountsTier",
    disabledReason = "a stated limit of the mounts tier")
public @interface NotInMountsTier {}
