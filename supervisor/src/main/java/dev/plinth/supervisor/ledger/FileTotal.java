package dev.plinth.supervisor.ledger;

/**
 * The net change to one file.
 *
 * @param change created, modified or deleted
 * @param added lines; negative if they were not counted
 */
public record FileTotal(String path, String change, int added, int removed) {}
