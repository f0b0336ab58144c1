package dev.plinth.supervisor.agents.rpc;

import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.Dialog;
import dev.plinth.supervisor.approval.Prompt;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Puts prompts to the client as {@code approval} requests. */
record PeerApprover(RpcPeer peer, @Nullable Object run) implements Approver {
  @Override
  public CompletableFuture<Answer> ask(Prompt prompt) {
    Dialog dialog = new Dialog(prompt);
    Question question = prompt.question();
    List<Json> choices = new ArrayList<>();
    dialog
        .choices()
        .forEach((name, label) -> choices.add(new Json().put("answer", name).put("label", label)));
    CompletableFuture<Json> reply =
        peer.ask(
            "approval",
            new Json()
                .put("session", prompt.sessionId())
                .put("run", run)
                .put("tool", question.tool())
                .put("subject", question.subject())
                .put("reason", question.reason())
                .put("effect", question.effect())
                .put("details", question.details())
                .put("text", dialog.text())
                .put("choices", choices));
    CompletableFuture<Answer> answer =
        reply.handleAsync(
            (result, failure) ->
                failure == null ? dialog.answer(result.fields().get("answer")) : Answer.NOBODY,
            Background::run);
    var unused = answer.thenRun(() -> reply.cancel(false));
    return answer;
  }
}
