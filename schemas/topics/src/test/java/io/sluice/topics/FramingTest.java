package io.sluice.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;

class FramingTest {
    private static final byte[] ACTOR_KEY = ActorName.parse("demo/agent").key();

    @Test
    void aHeartbeatIsAKeyAndHeadersWithNoValue() {
        Heartbeat heartbeat = new Heartbeat("bridge", 0x0102, 4);

        ProducerRecord<byte[], byte[]> record = heartbeat.toRecord("log", 3);

        assertThat(record.partition()).isEqualTo(3);
        assertThat(record.key()).asString(UTF_8).isEqualTo("~heartbeat/bridge");
        assertThat(record.value()).isNull();
        assertThat(record.headers().lastHeader("sluice-time").value()).containsExactly(0, 0, 0, 0, 0, 0, 1, 2);
        assertThat(Heartbeat.read(ControlKey.read(record.key()), record.headers()))
                .isEqualTo(heartbeat);
    }

    @Test
    void aDeclarationAndABlockAreKeysAndTextHeaders() {
        ProducerRecord<byte[], byte[]> retirement = new Declaration("bridge", false).toRecord("log", 3);
        ProducerRecord<byte[], byte[]> block =
                new Block(ActorName.parse("demo/agent"), true, "ann").toRecord("log", 12);

        assertThat(retirement.key()).asString(UTF_8).isEqualTo("~source/bridge");
        assertThat(retirement.headers().lastHeader("sluice-state").value())
                .asString(UTF_8)
                .isEqualTo("retired");
        assertThat(block.key()).asString(UTF_8).isEqualTo("~block/demo/agent");
        assertThat(block.partition()).isEqualTo(8);
        assertThat(block.headers().lastHeader("sluice-state").value())
                .asString(UTF_8)
                .isEqualTo("blocked");
        assertThat(block.headers().lastHeader("sluice-author").value())
                .asString(UTF_8)
                .isEqualTo("ann");
    }

    @Test
    void anActorsRecordIsNeverAHeartbeatOrAMark() {
        assertThat(ControlKey.read(ACTOR_KEY)).isNull();
        assertThat(ControlKey.read(new byte[0])).isNull();
        assertThat(EffectiveTopic.isMarkKey(ACTOR_KEY)).isFalse();
        assertThat(EffectiveTopic.isMarkKey("~mark".getBytes(UTF_8))).isTrue();
    }

    @Test
    void aMalformedHeartbeatIsRefused() {
        ProducerRecord<byte[], byte[]> good = new Heartbeat("bridge", 1, 1).toRecord("log", 0);

        assertThatThrownBy(() -> Heartbeat.read(ControlKey.read(good.key()), new RecordHeaders()))
                .isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> Heartbeat.read(new ControlKey(Heartbeat.KIND, ""), good.headers()))
                .isInstanceOf(InvalidInputException.class);
    }

    @Test
    void aPositionIsAFormatByteAndAnOffset() {
        Headers headers = new RecordHeaders().add(EffectiveTopic.positionHeader(0x0102));

        assertThat(headers.lastHeader("sluice-position").value()).containsExactly(1, 0, 0, 0, 0, 0, 0, 1, 2);
        assertThat(EffectiveTopic.position(headers)).isEqualTo(0x0102);
    }

    @Test
    void aMissingPositionOrANewerFormatIsRefused() {
        Headers newer = new RecordHeaders().add("sluice-position", new byte[] {2, 0, 0, 0, 0, 0, 0, 0, 1});

        assertThatThrownBy(() -> EffectiveTopic.position(newer)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> EffectiveTopic.position(new RecordHeaders()))
                .isInstanceOf(InvalidInputException.class);
    }
}
