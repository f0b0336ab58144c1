package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.ledger.LedgerReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Whether the ledger's chain holds, and whether it can take the next call. */
final class LedgerCheck implements Check {
  @Override
  public String name() {
    return "ledger";
  }

  @Override
  public Finding examine(CheckTarget target) {
    LedgerReader reader = new LedgerReader(target.nest());
    Path file = reader.file();
    if (!Files.exists(file)) {
      return Finding.of(Severity.OK, "nothing is recorded yet");
    }
    if (!Files.isRegularFile(file) || !Files.isWritable(file)) {
      return Finding.of(
          Severity.CRITICAL,
          OsText.of(file) + " cannot be written, and a call that cannot be recorded does not run",
          "Make it writable, or move it away.");
    }
    LedgerReader.Verification chain = reader.verify();
    if (chain.intact()) {
      return Finding.of(Severity.OK, "the chain holds (records: " + chain.records() + ")");
    }
    List<String> details = new ArrayList<>(chain.problems());
    details.add("Move " + OsText.of(file) + " away to keep it as evidence and start a new chain.");
    return new Finding(Severity.CRITICAL, "the ledger has been changed or damaged", details);
  }
}
