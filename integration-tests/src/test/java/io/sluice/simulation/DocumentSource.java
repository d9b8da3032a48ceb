package io.sluice.simulation;

import io.sluice.api.name.Uid;
import io.sluice.events.DocumentChange;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Makes up the changes to one Actor name's or one atespace's documents. */
final class DocumentSource {
    static final String INVALID_HOST = "NOT A HOST";

    private static final List<String> DOCUMENTS = List.of("base", "default", "extra");

    private final String owner;
    private final Dice dice;
    private final Map<String, DocumentChange> documents = new TreeMap<>();
    private int serial;

    DocumentSource(String owner, Dice dice) {
        this.owner = owner;
        this.dice = dice;
    }

    List<DocumentChange> all() {
        return List.copyOf(documents.values());
    }

    void clear() {
        documents.clear();
    }

    List<DocumentChange> putOne() {
        return List.of(put(dice.pick(DOCUMENTS), newHost()));
    }

    List<DocumentChange> putInvalid() {
        return List.of(put(dice.pick(DOCUMENTS), INVALID_HOST));
    }

    List<DocumentChange> putSeveral() {
        return DOCUMENTS.subList(dice.below(2), dice.between(2, 3)).stream()
                .map(document -> put(document, newHost()))
                .toList();
    }

    private DocumentChange put(String document, String host) {
        DocumentChange old = documents.get(document);
        return keep(
                old == null
                        ? DocumentChange.put(document, newUid(), newCreationTime(), 1, allowing(host))
                        : DocumentChange.put(document, old.uid(), old.createdAt(), old.version() + 1, allowing(host)));
    }

    /** Deletes a document, and sometimes makes a namesake of it in the same mutation. */
    List<DocumentChange> deleteOne() {
        DocumentChange old = documents.remove(dice.pick(DOCUMENTS));
        if (old == null) {
            return putSeveral();
        }
        DocumentChange deletion = DocumentChange.delete(old.name(), old.uid(), old.createdAt(), old.version() + 1);
        return dice.oneIn(3) ? List.of(deletion, put(old.name(), newHost())) : List.of(deletion);
    }

    /** Gives a document other rules at the version that it already has. */
    List<DocumentChange> contradictOne() {
        DocumentChange old = documents.get(dice.pick(DOCUMENTS));
        return old == null
                ? putSeveral()
                : List.of(keep(DocumentChange.put(
                        old.name(), old.uid(), old.createdAt(), old.version(), allowing(newHost()))));
    }

    private DocumentChange keep(DocumentChange document) {
        documents.put(document.name(), document);
        return document;
    }

    /** No two versions of any document allow the same host, so a policy shows what it was made from. */
    private String newHost() {
        return "h" + ++serial + "." + owner + ".test";
    }

    /** The random start keeps the order of UIDs apart from the order of creation. */
    Uid newUid() {
        return new Uid(dice.below(10) + "u" + ++serial);
    }

    Instant newCreationTime() {
        return Instant.ofEpochMilli(Clock.START_MILLIS + ++serial);
    }

    private static List<EgressRule> allowing(String host) {
        return List.of(EgressRule.newBuilder()
                .setHttp(HttpRule.newBuilder().addHostnames(host))
                .build());
    }
}
