package io.sluice.cli.client;

import com.google.common.net.HostAndPort;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.Worker;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.publisher.Publisher;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Resumes Actors as {@code sluice actor resume} does, for a long-lived caller. Safe for any thread; its calls block. */
public final class Waker implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final String source;
    private final Publisher publisher;
    private final TopicAdmin topics;
    private final Directory directory;

    /** {@code source} is recorded in each mutation. */
    public Waker(String source, KafkaSettings kafka, HostAndPort resolver, GrpcTransport transport) {
        this.source = source;
        this.publisher = Publisher.open(kafka);
        this.topics = new TopicAdmin(kafka);
        this.directory = new Directory(resolver, transport, TIMEOUT);
    }

    /** The Actor after every mutation that has been acknowledged; no Actor if the name is unknown. */
    public DescribeActorResponse read(ActorName name) {
        return directory.read(name, new LogEnd(topics.logEnds()).of(name).offset());
    }

    /** Makes a live Actor run, on {@code host} unless it runs elsewhere, and describes it afterwards. */
    public ActorDescription wake(ActorDescription present, Worker host) {
        ActorName name = Directory.nameOf(present);
        Mutation mutation = new ActorPlan(name, present).wake(host, new Provenance(source, "", Instant.now()));
        if (mutation == null) {
            return present;
        }
        LogPosition position = publisher
                .publish(mutation)
                .orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return directory.read(name, position.offset()).getActor();
    }

    @Override
    public void close() {
        directory.close();
        topics.close();
        publisher.close();
    }
}
