package io.sluice.faults;

import static io.sluice.harness.Pipeline.PARTITIONS;
import static io.sluice.harness.Pipeline.RULES;
import static io.sluice.harness.Pipeline.SOON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.ActorState;
import io.sluice.harness.Pipeline;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What other producers can do to the log, followed as far as a gateway's leases. */
@Timeout(90)
class CarelessProducerTest {
    private static final Duration MAX_STALENESS = Duration.ofSeconds(5);

    private static Pipeline sluice;
    private static Producer<byte[], byte[]> producer;

    @BeforeAll
    static void start(@TempDir Path dir) {
        sluice = new Pipeline(dir, MAX_STALENESS);
        sluice.startResolver(dir.resolve("resolver"));
        producer = sluice.producer(Map.of());
    }

    @AfterAll
    static void stop() {
        sluice.close();
    }

    /** K3. */
    @Test
    void anOpenTransactionMakesItsPartitionStaleAndNothingOfItIsServedOnceAborted() throws Exception {
        ScriptedActor revoked = sluice.actorIn(0);
        ScriptedActor neighbour = sluice.actorIn(0);
        ScriptedActor aborted = sluice.actorIn(0);
        CompletableFuture<Revocation> lease = sluice.grantAndHold(revoked);
        sluice.deliver(neighbour.runWith(RULES));
        CompletableFuture<Revocation> elsewhere = sluice.grantAndHold(sluice.actorIn(1));

        Producer<byte[], byte[]> hanging =
                sluice.producer(Map.of("transactional.id", sluice.topics.prefix() + ".hanging"));
        hanging.initTransactions();
        hanging.beginTransaction();
        long hiddenFrom =
                hanging.send(sluice.record(0, aborted.runWith(RULES))).get().timestamp();
        sluice.publish(revoked.enter(ActorState.SUSPENDED));

        assertThat(lease).succeedsWithin(SOON).isEqualTo(Revocation.STALE);
        assertThat(sluice.markMillis(0)).isBetween(1L, hiddenFrom);
        assertThat(elsewhere).isNotDone();

        hanging.abortTransaction();

        assertThat(sluice.hold(neighbour)).isNotDone();
        assertThat(sluice.acquire(revoked)).isInstanceOf(Refusal.class);
        assertThat(sluice.valuesOf(sluice.topics.effective(), revoked))
                .hasSize(2)
                .last()
                .isNull();
        assertThat(sluice.valuesOf(sluice.topics.effective(), aborted)).isEmpty();
    }

    /** K6. */
    @Test
    void badRecordsCutOnlyTheActorsThatTheyName() throws Exception {
        ScriptedActor garbled = sluice.actorIn(0);
        ScriptedActor unknownSchema = sluice.actorIn(0);
        ScriptedActor neighbour = sluice.actorIn(0);
        List<CompletableFuture<Revocation>> spoiled =
                List.of(sluice.grantAndHold(garbled), sluice.grantAndHold(unknownSchema));
        CompletableFuture<Revocation> untouched = sluice.grantAndHold(neighbour);

        List<String> origins = List.of(
                write(null, "no key".getBytes(UTF_8)),
                write(garbled.identity().name().key(), "garbage".getBytes(UTF_8)),
                write(unknownSchema.identity().name().key(), new byte[] {0, 0x7f, 0, 0, 0, 1}));

        spoiled.forEach(lease -> assertThat(lease).succeedsWithin(SOON).isEqualTo(Revocation.REMOVED));
        assertThat(untouched).isNotDone();
        sluice.publish(neighbour.allow(RULES));
        assertThat(untouched).succeedsWithin(SOON).isEqualTo(Revocation.REPLACED);
        assertThat(sluice.read(sluice.topics.rejected(), 0))
                .extracting(record ->
                        new String(record.headers().lastHeader("sluice-origin").value(), UTF_8))
                .isEqualTo(origins);
        assertThat(outcomes("rejected")).isEqualTo(2);
        assertThat(outcomes("unattributed")).isEqualTo(1);
        assertThat(sluice.grantAndHold(garbled)).as("mended").isNotDone();
    }

    /** K7. */
    @Test
    void aRevocationPlacedByAnotherHashStillCuts() throws Exception {
        ScriptedActor actor = sluice.actorWhere(name -> crc32Partition(name) != name.partition(PARTITIONS));
        CompletableFuture<Revocation> lease = sluice.grantAndHold(actor);

        producer.send(sluice.record(crc32Partition(actor.identity().name()), actor.enter(ActorState.SUSPENDED)))
                .get();

        assertThat(lease).succeedsWithin(SOON).isEqualTo(Revocation.REMOVED);
        assertThat(outcomes("forwarded")).isEqualTo(1);
    }

    /** Returns where the record landed. */
    private static String write(byte[] key, byte[] value) throws Exception {
        return "0:"
                + producer.send(new ProducerRecord<>(sluice.topics.actorMutations(), 0, key, value))
                        .get()
                        .offset();
    }

    private static double outcomes(String outcome) {
        return sluice.meters
                .get("sluice.resolver.mutations")
                .tag("outcome", outcome)
                .counter()
                .count();
    }

    /** Where librdkafka puts a key by default. */
    private static int crc32Partition(ActorName name) {
        CRC32 crc = new CRC32();
        crc.update(name.key());
        return (int) (crc.getValue() % PARTITIONS);
    }
}
