package dev.plinth.platform.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIf;

/** Marks a test of what only the write broker gives: not the mounts tier, and not macOS. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
    value = "dev.plinth.platform.support.Home#hasBroker",
    disabledReason = "no write broker here")
public @interface NeedsBroker {}
