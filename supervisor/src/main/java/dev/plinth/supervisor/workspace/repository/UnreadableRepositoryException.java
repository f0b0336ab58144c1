package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.PlinthException;

/** A question about a repository has no answer, which is not the same as "there is none". */
public final class UnreadableRepositoryException extends PlinthException {
  private static final long serialVersionUID = 1;

  private final String problem;

  public UnreadableRepositoryException(String problem) {
    super(problem + ". Check that git status works in that repository.");
    this.problem = problem;
  }

  public String problem() {
    return problem;
  }
}
