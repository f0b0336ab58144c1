package dev.plinth.platform.example;

import dev.plinth.api.AgentCommand;
import dev.plinth.api.ApprovalRequest;
import dev.plinth.api.Plinth;
import dev.plinth.api.PlinthSession;
import dev.plinth.api.RunResult;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Scanner;

/** Takes Plinth's folder and a shell command, and runs that in the current folder. */
public final class RunOne {
  public static void main(String[] arguments) throws Exception {
    Plinth plinth = Plinth.installedAt(Path.of(arguments[0])).mode("ask").approver(RunOne::ask);
    AgentCommand command = AgentCommand.shell(arguments[1]).withTimeout(Duration.ofMinutes(5));
    try (PlinthSession session = plinth.open(Path.of("."))) {
      System.out.println("decision: " + session.check(command).decision());
      RunResult result = session.run(command, System.out, System.err);
      result.denials().forEach(denial -> System.out.println("denied: " + denial.rule()));
      System.out.println("status: " + result.status());
    }
  }

  private static ApprovalRequest.Choice ask(ApprovalRequest request) {
    System.err.println(request.text() + "\nAllow? [y/N]");
    boolean yes = new Scanner(System.in, Charset.defaultCharset()).nextLine().equals("y");
    return yes ? request.yes() : ApprovalRequest.Choice.NO;
  }
}
