package io.sluice.simulation;

import io.sluice.events.DocumentChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The merge rules for one Actor's or one atespace's documents, with none of the resolver's code. */
final class DocumentsModel {
    private final Map<String, Part<DocumentChange>> documents = new TreeMap<>();

    static String hostOf(DocumentChange document) {
        return document.rules().getFirst().getHttp().getHostnames(0);
    }

    static boolean isValidPut(DocumentChange document) {
        return !document.deleted() && !hostOf(document).equals(DocumentSource.INVALID_HOST);
    }

    /** Returns whether the changes told anything new. */
    boolean learn(List<DocumentChange> changes, long madeMillis, long garbageMillis) {
        boolean news = false;
        for (DocumentChange stated : changes) {
            Part<DocumentChange> known = documents.get(stated.name());
            if (known == null || replaces(stated, known.value(), madeMillis > garbageMillis)) {
                Part<DocumentChange> part = new Part<>(stated, madeMillis);
                documents.put(stated.name(), part);
                news |= part.addsTo(known, garbageMillis);
            }
        }
        return news;
    }

    /** The documents by name, or null if any is spoiled. */
    List<Grant.Document> inForce(long garbageMillis) {
        List<Grant.Document> inForce = new ArrayList<>();
        for (Part<DocumentChange> part : documents.values()) {
            DocumentChange document = part.value();
            if (document.deleted()) {
                continue;
            }
            if (part.madeMillis() <= garbageMillis || !isValidPut(document)) {
                return null;
            }
            inForce.add(new Grant.Document(document.uid(), document.version(), hostOf(document)));
        }
        return inForce;
    }

    private static boolean replaces(DocumentChange stated, DocumentChange old, boolean trusted) {
        if (!stated.uid().equals(old.uid())) {
            return stated.createdAt().isAfter(old.createdAt());
        }
        return !old.deleted() && (stated.deleted() || Part.wins(stated.version(), old.version(), trusted));
    }
}
