package dev.plinth.supervisor.features;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.Running;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What a feature adds to a call. Each list is used in order. */
public final class Additions {
  public final Map<String, String> variables = new LinkedHashMap<>();
  public final List<ChangeWatcher> watchers = new ArrayList<>();

  /** Refusals that harm nothing and are not reported, such as that of an optional lock file. */
  public final List<Predicate<Denial>> harmless = new ArrayList<>();

  /** Run just before a command starts. One that gives a denial keeps it from starting. */
  public final List<Supplier<Optional<Denial>>> beforeStart = new ArrayList<>();

  /** Paths in the writable roots that must not change. Only for a system without the broker. */
  public final List<String> readOnly = new ArrayList<>();

  /** Run for each process tree of the call, once it has started. */
  public final List<Consumer<Running>> onStarted = new ArrayList<>();

  /** Run when the call's own work has ended, before the caller gets the result. */
  public final List<Runnable> onEnded = new ArrayList<>();

  /** Run exactly once when nothing of the call is left, also if it never started. */
  public final List<Runnable> onTreeGone = new ArrayList<>();
}
