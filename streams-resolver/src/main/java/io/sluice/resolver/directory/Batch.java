package io.sluice.resolver.directory;

import io.sluice.api.name.ActorName;
import io.sluice.proto.directory.ActorDescription;
import java.util.List;

/** The answers to one partition's names in a DescribeActors call, and how far they have come. Confined to its worker. */
final class Batch {
    private final List<ActorName> names;
    private final Pages pages;
    private int answered;

    Batch(List<ActorName> names, Pages pages) {
        this.names = names;
        this.pages = pages;
    }

    /** The names that have no answer yet, with which another instance can go on. */
    List<ActorName> unanswered() {
        return names.subList(answered, names.size());
    }

    /** Answers the first name that is unanswered. */
    void answer(ActorDescription actor) throws InterruptedException {
        answered++;
        pages.send(actor);
    }
}
