package dev.plinth.supervisor.session;

/** A session's writes through file tools. */
public final class FileToolCalls {
  final Session session;
  final SessionPipeline pipeline;
  final SessionSandbox sandboxes;
  final Features features;

  FileToolCalls(
      Session session, SessionPipeline pipeline, SessionSandbox sandboxes, Features features) {
    this.session = session;
    this.pipeline = pipeline;
    this.sandboxes = sandboxes;
    this.features = features;
  }
}
