package io.sluice.resolver.directory;

import io.sluice.api.name.ActorName;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.directory.DescribeAtespaceRequest;
import io.sluice.proto.directory.ListActorsRequest;
import io.sluice.proto.state.AtespaceProgress;
import io.sluice.proto.state.Checkpoint;
import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.merge.Markers;
import io.sluice.resolver.merge.Parts;
import io.sluice.resolver.shared.FanOut;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.store.Sources;
import io.sluice.resolver.store.StoreReader;
import io.sluice.resolver.store.StoreReader.Entry;
import io.sluice.resolver.store.StoreReader.Shared;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.streams.errors.InvalidStateStoreException;

/**
 * Answers from one partition that this instance runs, and holds each answer back until it is committed. Every method
 * throws {@link InvalidStateStoreException} if the partition leaves meanwhile.
 */
record LocalReads(int partition, PartitionStatus status, StoreReader store) {
    DescribeActorResponse describe(ActorName name, long minPosition) throws InterruptedException {
        // Before its first commit here, an instance cannot say which position its store reflects.
        awaitCommitted(Math.max(1, minPosition));
        // Taken first, so that the entry reflects at least this position.
        long committed = status.committedPosition();
        StoredActor actor = store.get(name);
        StoredActor shared = store.shared(name.atespace());
        awaitCommitted(shared.getPosition());
        Checkpoint checkpoint = store.checkpoint();
        awaitCommitted(Math.max(actor.getPosition(), checkpoint.getPosition()));
        DescribeActorResponse.Builder response = DescribeActorResponse.newBuilder()
                .setPartition(partition)
                .setPosition(Math.max(committed, actor.getPosition()))
                .addAllDeclaredSources(Sources.declaredIn(checkpoint));
        if (!Parts.isUnknown(actor)) {
            response.setActor(Descriptions.withRules(name, partition, actor, shared));
        }
        return response.build();
    }

    void describe(Batch batch, long minPosition) throws InterruptedException {
        awaitCommitted(Math.max(1, minPosition));
        for (ActorName name : batch.unanswered()) {
            StoredActor actor = store.get(name);
            awaitCommitted(actor.getPosition());
            batch.answer(Descriptions.withDocumentRules(name, partition, actor));
        }
    }

    void list(ListActorsRequest request, Listing listing) throws InterruptedException {
        if (request.getRejectedAtespaces()) {
            listRejectedAtespaces(listing);
        } else {
            listActors(request, listing);
        }
    }

    private void listRejectedAtespaces(Listing listing) throws InterruptedException {
        // A listing's last name is "<atespace>/" here.
        List<Shared> page = store.sharedPage(listing.last().replace("/", ""));
        while (!page.isEmpty()) {
            for (Shared shared : page) {
                awaitCommitted(shared.holder().getPosition());
                if (shared.holder().hasRejection()) {
                    listing.send(ActorDescription.newBuilder()
                            .setAtespace(shared.atespace())
                            .setRejection(Descriptions.rejection(shared.holder()))
                            .build());
                }
            }
            page = store.sharedPage(page.getLast().atespace());
        }
    }

    private void listActors(ListActorsRequest request, Listing listing) throws InterruptedException {
        List<Entry> page = store.page(request.getAtespace(), listing.last());
        while (!page.isEmpty()) {
            for (Entry entry : page) {
                StoredActor actor = entry.actor();
                // Leaving an Actor out also says something about it, so this comes before the filter.
                awaitCommitted(actor.getPosition());
                if (Parts.isDeleted(actor) && actor.hasBlock()) {
                    actor = Markers.onlyBlock(actor);
                }
                boolean present = !Parts.isDeleted(actor) && !Parts.isUnknown(actor);
                if (present && (actor.hasRejection() || !request.getRejectedOnly())) {
                    listing.send(
                            request.getBrief()
                                    ? Descriptions.brief(entry.name(), actor)
                                    : Descriptions.withoutRules(entry.name(), partition, actor));
                }
            }
            page = store.page(request.getAtespace(), page.getLast().name().toString());
        }
    }

    /** This partition's share of the answer. Only partition 0 gives the documents. */
    AtespaceDescription describe(DescribeAtespaceRequest request) throws InterruptedException {
        String atespace = request.getAtespace();
        long asked = request.getMinSharedPosition();
        awaitCommitted(1);
        Patience patience = new Patience();
        while (sharedPosition(request) < asked) {
            patience.check("partition " + partition + " to get that shared mutation");
            status.awaitCommitted(status.committedPosition() + 1, Patience.SLICE);
        }
        long committed = status.committedPosition();
        StoredActor shared = partition == 0 ? store.shared(atespace) : StoredActor.getDefaultInstance();
        // A change's progress is written after its documents, so it is read only once they are committed.
        awaitCommitted(shared.getPosition());
        AtespaceProgress progress = store.progress(atespace);
        awaitCommitted(progress.getPosition());
        return SharedDescriptions.documents(shared)
                .setRunningActors(request.getCountRunning() ? countRunning(atespace) : 0)
                .setFanOutPending(FanOut.isPending(progress, asked == 0 ? Long.MAX_VALUE : asked))
                .addPositions(Math.max(committed, progress.getPosition()))
                .build();
    }

    private long sharedPosition(DescribeAtespaceRequest request) {
        AtespaceProgress progress = store.progress(request.getAtespace());
        String topic = request.getSharedTopicId();
        return topic.isEmpty() || topic.equals(progress.getSharedTopicId()) ? progress.getSharedPosition() : 0;
    }

    private long countRunning(String atespace) throws InterruptedException {
        long running = 0;
        List<Entry> page = store.page(atespace, "");
        while (!page.isEmpty()) {
            for (Entry entry : page) {
                awaitCommitted(entry.actor().getPosition());
                running += entry.actor().hasPublished() ? 1 : 0;
            }
            page = store.page(atespace, page.getLast().name().toString());
        }
        return running;
    }

    /** Waits until everything that reached the log up to a time, shared documents included, is committed here. */
    void awaitCaughtUp(long millis) throws InterruptedException {
        Patience patience = new Patience();
        while (status.caughtUpMillis() <= millis) {
            patience.check("partition " + partition + " to catch up with " + Instant.ofEpochMilli(millis));
            awaitCommitted(status.committedPosition() + 1);
        }
    }

    void awaitCommitted(long position) throws InterruptedException {
        if (status.committedPosition() >= position) {
            return;
        }
        Patience patience = new Patience();
        while (!status.awaitCommitted(position, Patience.SLICE)) {
            if (!status.isActive()) {
                throw new InvalidStateStoreException("partition " + partition + " has left this instance");
            }
            patience.check("partition " + partition + " to reach position " + position);
        }
    }
}
