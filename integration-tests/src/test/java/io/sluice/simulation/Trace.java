package io.sluice.simulation;

import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import java.util.List;

/** Writes a history down, one line for each event. */
record Trace(Cluster cluster, List<String> lines) implements Observer {
    @Override
    public void faulted(String description) {
        add(description);
    }

    @Override
    public void logged(int partition, long position, LogRecord record) {
        String place = "log " + partition + ":" + position + " ";
        if (record instanceof LogRecord.Decoded decoded) {
            add(place + describe(decoded.mutation()));
        } else if (record instanceof LogRecord.Garbage garbage) {
            add(place + garbage.actor() + " unreadable");
        } else if (record instanceof LogRecord.Copy copy) {
            add(place + "copy of shared " + copy.original().offset());
        } else if (record instanceof LogRecord.Refresh refresh) {
            add(place + "refresh " + refresh.actor());
        } else if (record instanceof LogRecord.NextSlice) {
            add(place + "next slice");
        }
    }

    @Override
    public void shared(SharedRecord record) {
        SharedMutation mutation = record.mutation();
        add("shared " + record.offset() + " " + record.atespace()
                + (mutation == null ? " unreadable" : madeAt(mutation.provenance()) + describe(mutation.documents())));
    }

    @Override
    public void subscribed(Link link, String name) {
        add(link + " subscribes to " + name);
    }

    @Override
    public void answered(Gateway gateway, Answer answer) {
        add(answer.link() + " answers for " + answer.actor() + " from position " + answer.position());
    }

    @Override
    public void admitted(Tunnel tunnel) {
        add("admitted " + tunnel);
    }

    @Override
    public void refused(Tunnel tunnel, Refusal refusal) {
        add("refused " + tunnel + ": " + refusal);
    }

    @Override
    public void cut(Tunnel tunnel, Revocation cause) {
        add("cut " + tunnel + ": " + cause);
    }

    @Override
    public void settled() {
        add("settled");
    }

    private void add(String line) {
        lines.add("%6d ms  %s".formatted(cluster.clock.now() - Clock.START_MILLIS, line));
    }

    private static String describe(Mutation mutation) {
        StringBuilder text = new StringBuilder(mutation.actor() + madeAt(mutation.provenance()));
        Lifecycle lifecycle = mutation.lifecycle();
        if (lifecycle != null) {
            text.append(", v%d %s".formatted(lifecycle.version(), lifecycle.state()));
            text.append(
                    lifecycle.worker() == null
                            ? ""
                            : " on " + lifecycle.worker().address());
        }
        return text + describe(mutation.documents());
    }

    private static String madeAt(Provenance provenance) {
        return " made at " + (provenance.time().toEpochMilli() - Clock.START_MILLIS);
    }

    private static String describe(List<DocumentChange> documents) {
        StringBuilder text = new StringBuilder();
        for (DocumentChange document : documents) {
            String content = document.deleted() ? "deleted" : DocumentsModel.hostOf(document);
            text.append(", %s/%s v%d %s".formatted(document.name(), document.uid(), document.version(), content));
        }
        return text.toString();
    }
}
