package dev.plinth.supervisor.session;

import dev.plinth.supervisor.approval.Desk;
import dev.plinth.supervisor.approval.GrantFile;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.ledger.Ledger;
import dev.plinth.supervisor.pipeline.Pipeline;

/** What the sessions of one supervisor share. */
record Services(
    Nest nest,
    Distribution distribution,
    Ledger ledger,
    GrantFile grants,
    Desk desk,
    Pipeline pipeline,
    Features features) {}
