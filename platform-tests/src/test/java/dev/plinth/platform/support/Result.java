package dev.plinth.platform.support;

/** What a finished process printed and returned. */
public record Result(int status, String out, String err) {}
