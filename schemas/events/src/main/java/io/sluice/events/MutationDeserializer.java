package io.sluice.events;

import java.util.Map;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads mutations in Confluent's wire format, whichever release's schema wrote them. It asks the registry once for each
 * schema. Safe for any thread once configured.
 */
public final class MutationDeserializer implements Deserializer<Mutation> {
    private final WriterSchemas schemas = new WriterSchemas();

    @Override
    public void configure(Map<String, ?> config, boolean isKey) {
        schemas.configure(config);
    }

    /**
     * Returns null only for a null value, such as a heartbeat's. The result has yet to pass {@link Mutations#validate},
     * which lets a caller tell which part of it is bad.
     *
     * @throws UnreadableMutationException if the value is at fault
     * @throws RegistryUnavailableException if the registry is, so that the same value may be tried again
     */
    @Override
    public @Nullable Mutation deserialize(String topic, byte @Nullable [] value) {
        return value == null ? null : MutationReader.decode(schemas.of(topic, value), value);
    }
}
