package io.sluice.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class KeyVectorTest {
    // K7: a producer in another language has only the documentation to go by.
    @Test
    void theDocumentedKeysHaveTheDocumentedHashesAndPartitions() throws IOException {
        assertThat(KeyVector.documented()).hasSize(6).allSatisfy(vector -> {
            ActorName actor = ActorName.parse(vector.key());
            assertThat(actor.key()).asString().isEqualTo(vector.key());
            assertThat(actor.partition(Integer.MAX_VALUE)).isEqualTo(vector.hash());
            vector.partitionByCount()
                    .forEach((count, partition) ->
                            assertThat(actor.partition(count)).isEqualTo(partition));
        });
    }
}
