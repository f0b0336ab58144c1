package dev.plinth.supervisor.cli.doctor;

import java.io.IOException;

/** One thing that doctor looks at. It changes nothing of the person's. */
interface Check {
  /** One word, which is part of the JSON output for good. */
  String name();

  /** Whatever it throws is reported as critical, and the other checks still run. */
  Finding examine(CheckTarget target) throws IOException;
}
