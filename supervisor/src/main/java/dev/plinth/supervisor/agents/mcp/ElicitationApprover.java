package dev.plinth.supervisor.agents.mcp;

import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.Dialog;
import dev.plinth.supervisor.approval.Prompt;
import dev.plinth.supervisor.base.Background;
import io.modelcontextprotocol.server.McpAsyncServerExchange;
import io.modelcontextprotocol.spec.McpSchema.ClientCapabilities;
import io.modelcontextprotocol.spec.McpSchema.ElicitFormRequest;
import io.modelcontextprotocol.spec.McpSchema.ElicitResult;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import reactor.core.Disposable;

/** Puts prompts to the person through the client's own dialog. */
record ElicitationApprover(McpAsyncServerExchange client, LineTransport transport)
    implements Approver {
  /** Nobody, if the client cannot show a form. */
  static Approver of(McpAsyncServerExchange client, LineTransport transport) {
    ClientCapabilities can = client.getClientCapabilities();
    ClientCapabilities.Elicitation ways = can == null ? null : can.elicitation();
    boolean forms = ways != null && (ways.form() != null || ways.url() == null);
    return forms ? new ElicitationApprover(client, transport) : Approver.NOBODY;
  }

  @Override
  public CompletableFuture<Answer> ask(Prompt prompt) {
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    Background.run(() -> elicit(new Dialog(prompt), answer));
    return answer;
  }

  private void elicit(Dialog dialog, CompletableFuture<Answer> answer) {
    // The field is required and has no default, so a client that accepts forms unseen says no.
    Map<String, Object> field =
        Map.of(
            "type",
            "string",
            "title",
            "Allow it?",
            "enum",
            List.copyOf(dialog.choices().keySet()),
            "enumNames",
            List.copyOf(dialog.choices().values()));
    Map<String, Object> form =
        Map.of(
            "type", "object", "properties", Map.of("answer", field), "required", List.of("answer"));
    ElicitFormRequest request = ElicitFormRequest.builder(dialog.text(), form).build();
    Disposable waiting =
        client
            .createElicitation(request)
            .subscribe(
                result -> {
                  Map<String, Object> content = result.content();
                  boolean accepted =
                      result.action() == ElicitResult.Action.ACCEPT && content != null;
                  // A client that cannot show its dialog cancels it, which is not the person's
                  // word.
                  Answer refusal =
                      result.action() == ElicitResult.Action.CANCEL ? Answer.NOBODY : Answer.NO;
                  answer.complete(accepted ? dialog.answer(content.get("answer")) : refusal);
                },
                failure -> answer.complete(Answer.NOBODY));
    var unused =
        answer.thenRunAsync(
            () -> {
              waiting.dispose();
              transport.withdraw(request);
            },
            Background::run);
  }
}
