package dev.plinth.supervisor.features.git.arguments;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists of arguments and names. */
public final class Lists {
  private static final int MAX_LISTED = 10;

  private Lists() {}

  /** The first few names, for a message. */
  public static String summary(Collection<String> names) {
    String first = names.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
    int more = names.size() - MAX_LISTED;
    return more > 0 ? first + " and " + more + " more" : first;
  }

  public static List<String> concat(List<String> first, Collection<String> rest) {
    return Stream.concat(first.stream(), rest.stream()).toList();
  }
}
