package io.sluice.simulation;

import io.sluice.api.rule.Host;
import io.sluice.events.DocumentChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One atespace's shared documents through time, and how far each partition has been told of them. */
final class AtespaceModel {
    /** From the record at this offset and time on, the atespace shares these, or is spoiled if they are null. */
    private record Span(int offset, long sinceMillis, List<Grant.Document> documents) {}

    /** Every host that a shared document has named. */
    final Map<String, Host> hosts = new LinkedHashMap<>();

    private final DocumentsModel documents = new DocumentsModel();
    private final List<Span> spans = new ArrayList<>(List.of(new Span(-1, 0, List.of())));
    private final int[] copiedSpans = new int[MutationLog.PARTITIONS];
    private long garbageMillis;
    private long latestMadeMillis;

    void learn(SharedRecord record) {
        if (record.mutation() == null) {
            garbageMillis = record.logMillis();
        } else {
            long madeMillis = record.mutation().provenance().time().toEpochMilli();
            latestMadeMillis = Math.max(latestMadeMillis, madeMillis);
            documents.learn(record.mutation().documents(), madeMillis, garbageMillis);
            for (DocumentChange document : record.mutation().documents()) {
                if (DocumentsModel.isValidPut(document)) {
                    hosts.computeIfAbsent(DocumentsModel.hostOf(document), Host::parseAuthority);
                }
            }
        }
        // An unreadable record may have been meant to add a document, so it spoils an atespace that has none too.
        List<Grant.Document> inForce = latestMadeMillis > garbageMillis ? documents.inForce(garbageMillis) : null;
        spans.add(new Span(record.offset(), record.logMillis(), inForce));
    }

    void learnCopy(int partition, SharedRecord record) {
        while (spans.get(copiedSpans[partition]).offset() < record.offset()) {
            copiedSpans[partition]++;
        }
    }

    List<Grant.Document> copiedTo(int partition) {
        return spans.get(copiedSpans[partition]).documents();
    }

    List<Grant.Document> latest() {
        return spans.getLast().documents();
    }

    /** When these were last the atespace's documents: the end of time if they still are. */
    long lastInForceMillis(List<Grant.Document> shared) {
        long untilMillis = Long.MAX_VALUE;
        for (int i = spans.size() - 1; i >= 0 && !shared.equals(spans.get(i).documents()); i--) {
            untilMillis = spans.get(i).sinceMillis();
        }
        return untilMillis;
    }
}
