package dev.plinth.profiles.files;

import java.util.List;
import java.util.Map;

/**
 * A file policy as lists of resolved absolute paths, which need not exist. Each covers its tree.
 *
 * @param writable the workspace and granted roots; empty when nothing but temp may change
 * @param caches writable roots that {@code floorNames} spares
 * @param floorPaths the floor's by-path entries, with the rule of each
 * @param floorNames names that are on the floor at any depth
 * @param readable where reads are allowed: the root directory, unless the profile limits them
 * @param hidden paths that must not be read, wherever they lie
 * @param hiddenNames globs for file names that are hidden at any depth of the workspace
 * @param substitutes hidden files, each with the token-free text that is read in its place
 */
public record FileLayout(
    List<String> writable,
    List<String> caches,
    Map<String, String> floorPaths,
    List<String> floorNames,
    List<String> readable,
    List<String> hidden,
    List<String> hiddenNames,
    Map<String, String> substitutes) {}
