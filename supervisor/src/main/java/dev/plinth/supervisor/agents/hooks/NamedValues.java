package dev.plinth.supervisor.agents.hooks;

import com.fasterxml.jackson.core.filter.TokenFilter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets through the JSON values that some lists of names lead to. A star stands for any name. */
final class NamedValues extends TokenFilter {
  private final List<List<String>> wanted;

  NamedValues(List<List<String>> wanted) {
    this.wanted = wanted;
  }

  @Override
  public @Nullable TokenFilter includeProperty(String name) {
    List<List<String>> below = new ArrayList<>();
    for (List<String> names : wanted) {
      if (names.get(0).equals(name) || names.get(0).equals("*")) {
        if (names.size() == 1) {
          return INCLUDE_ALL;
        }
        below.add(names.subList(1, names.size()));
      }
    }
    return below.isEmpty() ? null : new NamedValues(below);
  }

  @Override
  public @Nullable TokenFilter filterStartArray() {
    return null;
  }

  @Override
  protected boolean _includeScalar() {
    return false;
  }
}
