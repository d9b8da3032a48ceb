package io.sluice.resolver.stream;

import static io.sluice.events.ActorState.DELETED;
import static io.sluice.events.ActorState.SUSPENDED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.Limits;
import io.sluice.events.RegistryUnavailableException;
import io.sluice.proto.effective.Mark;
import io.sluice.proto.state.Checkpoint;
import io.sluice.resolver.Sample;
import io.sluice.resolver.merge.Markers;
import io.sluice.resolver.store.ActorStore;
import io.sluice.topics.Block;
import io.sluice.topics.Declaration;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.LogDescription;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

class ResolverTopologyTest extends OnTopology {
    private final Sample actor = Sample.named("team/agent");

    @Test
    void everyRecordMovesThePositionButOnlyAChangeWritesTheActor() {
        publish(actor.granted("a.test"));
        publish(actor.granted("a.test"));
        publish(actor.state(2, SUSPENDED));
        publish(actor.state(3, DELETED));

        assertThat(effective()).containsExactly("1 team/agent [a.test]", "2 mark 0", "3 team/agent gone", "4 mark 0");
        assertThat(metrics.applied().count()).isEqualTo(3);
        assertThat(metrics.unchanged().count()).isEqualTo(1);
    }

    @Test
    void aMarkIsTheResolversLatestHeartbeatAndNoOtherSourceHoldsItBack() {
        beat("stray", 100);
        beat(Heartbeat.RESOLVER, 200);
        beat("stray", 300);
        beat(Heartbeat.RESOLVER, 150);
        beat(Heartbeat.RESOLVER, 400);

        assertThat(effective()).containsExactly("1 mark 0", "2 mark 200", "3 mark 200", "4 mark 200", "5 mark 400");
        assertThat(metrics.ignoredHeartbeats().count()).isEqualTo(2);
        assertThat(rejected()).isEmpty();
    }

    @Test
    void aStalledSourceHoldsTheMarkBackUntilItIsRetired() {
        now = 1000;
        declare("bridge", true);
        beat(Heartbeat.RESOLVER, 1000);
        now = 5000;
        beat(Heartbeat.RESOLVER, 5000);
        beat("bridge", 2000);
        declare("bridge", true);
        pipe(new Heartbeat("bridge", 4000, 0).toRecord(TOPICS.actorMutations(), 0));
        declare("bridge", false);
        beat("bridge", 3000);

        assertThat(effective())
                .map(write -> Long.parseLong(write.split(" mark ", 2)[1]))
                .containsExactly(0L, 1000L, 1000L, 2000L, 2000L, 2000L, 5000L, 5000L);
        assertThat(rejected()).isEmpty();
    }

    @Test
    void aBadDeclarationChangesNothing() {
        beat(Heartbeat.RESOLVER, now);
        IntStream.rangeClosed(0, 64).forEach(i -> declare("source-" + i, true));
        Headers retired = new Declaration("any", false).toRecord("log", 0).headers();
        log.pipeInput(new TestRecord<>(bytes("~source/resolver"), null, retired, now));
        log.pipeInput(bytes("~source/source-1"), null, now);
        log.pipeInput(bytes("~other/source-1"), null, now);

        assertThat(rejected())
                .containsExactly(
                        "0:65 key: source: 64 sources are declared already",
                        "0:66 key: source: the resolver is always a source, and its name is taken",
                        "0:67 key: sluice-state: the header must be declared or retired",
                        "0:68 key: \"other\" is no kind of control record");
        assertThat(new ActorStore(store()).checkpoint().getHeartbeatMillisMap())
                .hasSize(65)
                .containsKeys(Heartbeat.RESOLVER, "source-1");
    }

    @Test
    void aMalformedBlockRecordDenies() {
        ProducerRecord<byte[], byte[]> unblock = new Block(actor.name(), false, "").toRecord("log", 1);
        publish(actor.granted("a.test"));

        log.pipeInput(unblock.key(), null, now);
        pipe(unblock);
        unblock.headers().add("sluice-author", bytes("two\nlines"));
        pipe(unblock);

        assertThat(effective())
                .containsExactly(
                        "1 team/agent [a.test]",
                        "2 team/agent no policy",
                        "3 team/agent [a.test]",
                        "4 team/agent no policy");
        assertThat(rejected()).hasSize(2).allMatch(reason -> reason.contains("taken as a block"));
    }

    @Test
    void aMarkNamesItsLogAndNeverPassesLogTime() throws InvalidProtocolBufferException {
        beat(Heartbeat.RESOLVER, now + 60_000);

        assertThat(Mark.parseFrom(read(TOPICS.effective()).getFirst().value()))
                .isEqualTo(Mark.newBuilder()
                        .setLogId("log-id")
                        .setPartitionCount(1)
                        .setCompleteUntilMillis(now)
                        .build());
    }

    @Test
    void timeAloneWritesNothing() {
        publish(actor.granted("a.test"));
        publish(actor.state(2, DELETED));
        read(TOPICS.effective());
        int entries = storeSize();

        driver.advanceWallClockTime(Duration.ofDays(30));

        assertThat(effective()).isEmpty();
        assertThat(storeSize()).isEqualTo(entries);
    }

    @Test
    void heartbeatsSweepExpiredMarkersAndSpareTheirNamesakes() {
        Sample reused = Sample.named("team/reused");
        publish(actor.state(1, DELETED));
        publish(reused.state(1, DELETED));
        publish(reused.namesake("second", 1).granted("a.test"));
        log.pipeInput(bytes("team/unknown"), bytes("garbage"), now);

        now += Markers.LIFETIME.toMillis();
        beat(Heartbeat.RESOLVER, now);
        assertThat(store().get(Bytes.wrap(actor.name().key()))).isNotNull();

        now += 1;
        beat(Heartbeat.RESOLVER, now);
        assertThat(store().get(Bytes.wrap(reused.name().key()))).isNotNull();
        assertThat(storeSize())
                .as("the namesake, the checkpoint, and a seal for each swept name")
                .isEqualTo(4);
    }

    // K6: each kind of unreadable value is copied with its offset, and denies only its own Actor.
    @Test
    void anUnreadableValueRevokesItsActorAndNoOther() {
        List.of("team/a", "team/b", "team/c")
                .forEach(name -> publish(Sample.named(name).granted("a.test")));
        read(TOPICS.effective());

        log.pipeInput(bytes("team/a"), bytes("garbage"), now);
        log.pipeInput(bytes("team/b"), null, now);
        log.pipeInput(bytes("team/c"), encode(actor.granted("a.test")), now);
        publish(actor.granted("b.test"));

        assertThat(effective())
                .containsExactly("4 team/a gone", "5 team/b gone", "6 team/c gone", "7 team/agent [b.test]");
        assertThat(rejected())
                .containsExactly(
                        "0:3 value: not a mutation",
                        "0:4 value: is missing; to delete an Actor, publish the state DELETED",
                        "0:5 value: is about team/agent, but its key is team/c");
    }

    @Test
    void anUnreadableKeyIsCountedAndTouchesNoActor() {
        log.pipeInput(null, encode(actor.granted("a.test")), now);
        log.pipeInput(bytes("No Name"), bytes("garbage"), now);
        log.pipeInput(bytes("~heartbeat/resolver"), null, now);

        assertThat(effective()).containsExactly("1 mark 0", "2 mark 0", "3 mark 0");
        assertThat(metrics.unattributed().count()).isEqualTo(3);
        assertThat(storeSize()).isZero();
    }

    @Test
    void aRejectedRecordIsCopiedUnlessItIsTooLargeToWrite() {
        log.pipeInput(actor.name().key(), bytes("garbage"), now);
        log.pipeInput(actor.name().key(), new byte[Limits.MAX_RECORD_BYTES + 1], now);

        assertThat(read(TOPICS.rejected())).extracting(TestRecord::value).containsExactly(bytes("garbage"), null);
    }

    @Test
    void aRegistryOutageIsWaitedOut() {
        registryFailures = 2;
        publish(actor.granted("a.test"));

        assertThat(effective()).containsExactly("1 team/agent [a.test]");
        assertThat(rejected()).isEmpty();
        assertThat(metrics.registryRetries().count()).isEqualTo(2);
    }

    @Test
    void stoppingDuringARegistryOutageLeavesTheRecordUnprocessed() {
        registryFailures = Integer.MAX_VALUE;
        stopping.countDown();

        assertThatThrownBy(() -> publish(actor.granted("a.test")))
                .hasRootCauseInstanceOf(RegistryUnavailableException.class);
        assertThat(effective()).isEmpty();
    }

    // K2 and K5: state is never carried over to another log, or to another placement of Actors.
    @Test
    void stateFromAnotherLogOrPartitionCountIsRefused() {
        Checkpoint saved = new Completeness(LOG, "log", null).checkpoint();

        assertThatThrownBy(() -> new Completeness(new LogDescription("other", 1), "log", saved))
                .hasMessageContaining("log was recreated");
        assertThatThrownBy(() -> new Completeness(new LogDescription("log-id", 2), "log", saved))
                .hasMessage("log has 2 partitions, but the resolver's state was built from 1");
    }

    private void declare(String source, boolean declared) {
        pipe(new Declaration(source, declared).toRecord(TOPICS.actorMutations(), 0));
    }

    private List<String> effective() {
        return read(TOPICS.effective()).stream()
                .map(record -> EffectiveTopic.position(record.headers()) + " " + describe(record))
                .toList();
    }

    private List<String> rejected() {
        return read(TOPICS.rejected()).stream()
                .map(record -> header(record, Outputs.ORIGIN_HEADER) + " " + header(record, Outputs.REASON_HEADER))
                .toList();
    }

    private KeyValueStore<Bytes, byte[]> store() {
        return driver.getKeyValueStore(TOPICS.resolverStore());
    }

    private int storeSize() {
        try (KeyValueIterator<Bytes, byte[]> entries = store().all()) {
            return Iterators.size(entries);
        }
    }

    private static String header(TestRecord<byte[], byte[]> record, String name) {
        return new String(record.headers().lastHeader(name).value(), UTF_8);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
