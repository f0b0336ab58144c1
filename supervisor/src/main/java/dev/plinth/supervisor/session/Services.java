package dev.plinth.supervisor.session;

import dev.plinth.supervisor.approval.GrantFile;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.ledger.Ledger;
import dev.plinth.supervisor.pipeline.Pipeline;

/** What the sessions of one supervisor share. */
record Services(
    Nest nest,
    Distribution distribution,
    Ledger ledger,
    GrantFile grants,
    PromptQueue promptQueue,
    Pipeline pipeline,
    Features features) {}
