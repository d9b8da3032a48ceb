package io.sluice.resolver.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.api.name.ActorName;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.store.ActorStore;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.store.StoreReader;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LocalReadsTest {
    private static final ActorName NAME = ActorName.parse("team/agent");

    private final KeyValueStore<Bytes, byte[]> store =
            Stores.inMemoryKeyValueStore("actors").get();
    private final PartitionStatus status = new PartitionStatus();
    private final FutureTask<DescribeActorResponse> answer =
            new FutureTask<>(() -> new LocalReads(0, status, new StoreReader(store)).describe(NAME, 0));

    @BeforeEach
    void readDuringATransaction() {
        status.open();
        status.processed(4);
        status.commit();
        new ActorStore(store)
                .put(
                        NAME.key(),
                        StoredActor.newBuilder().setUid("first").setPosition(5).build());
        status.processed(5);

        Thread reader = new Thread(answer);
        reader.start();
        await().until(() -> answer.isDone() || reader.getState() == Thread.State.TIMED_WAITING);
    }

    @Test
    void anAnswerWaitsForTheTransactionThatWroteIt() throws Exception {
        assertThat(answer.isDone()).isFalse();

        status.commit();

        assertThat(answer.get(10, TimeUnit.SECONDS).getPosition()).isEqualTo(5);
    }

    @Test
    void stateFromAnAbandonedTransactionIsNeverShown() {
        status.close();

        assertThatThrownBy(() -> answer.get(10, TimeUnit.SECONDS)).hasCauseInstanceOf(InvalidStateStoreException.class);
    }
}
