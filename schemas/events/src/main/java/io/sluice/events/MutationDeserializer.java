package io.sluice.events;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.sluice.api.Limits;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads mutations in Confluent's wire format, whichever release's schema wrote them. It asks the registry once for each
 * schema. Safe for any thread once configured.
 */
public final class MutationDeserializer implements Deserializer<Mutation> {
    private static final int MAX_SCHEMAS = 128;

    private final Cache<Integer, Schema> schemas =
            CacheBuilder.newBuilder().maximumSize(MAX_SCHEMAS).build();
    private @Nullable RegistryClient registry;

    @Override
    public void configure(Map<String, ?> config, boolean isKey) {
        registry = new RegistryClient(RegistrySettings.parse(config));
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
        if (value == null) {
            return null;
        }
        if (value.length > Limits.MAX_RECORD_BYTES) {
            throw new UnreadableMutationException(WireFormat.tooLarge(value.length));
        }
        int id = WireFormat.schemaId(value);
        Schema writer = schemas.getIfPresent(id);
        if (writer == null) {
            writer = fetch(id, topic);
            schemas.put(id, writer);
        }
        return MutationReader.decode(writer, value);
    }

    private Schema fetch(int id, String topic) {
        checkState(registry != null, "the deserializer is not configured");
        String text = registry.schema(id, topic, MutationSchemas.actorMutation());
        if (text == null) {
            throw new UnreadableMutationException("the registry has no schema with ID " + id);
        }
        try {
            return new Schema.Parser().parse(text);
        } catch (RuntimeException | StackOverflowError e) {
            // Any producer may name any schema, and Avro's parser fails on bad ones in many ways.
            throw new UnreadableMutationException("schema " + id + " is not a self-contained Avro schema", e);
        }
    }
}
