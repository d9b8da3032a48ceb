package io.sluice.events;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.sluice.api.Limits;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The schemas that values name, each fetched once. Safe for any thread once configured. */
final class WriterSchemas {
    private static final int MAX_SCHEMAS = 128;

    private final Cache<Integer, Schema> schemas =
            CacheBuilder.newBuilder().maximumSize(MAX_SCHEMAS).build();
    private @Nullable RegistryClient registry;

    void configure(Map<String, ?> config) {
        registry = new RegistryClient(RegistrySettings.parse(config));
    }

    /** The schema that wrote a value of {@code topic}. */
    Schema of(String topic, byte[] value) {
        if (value.length > Limits.MAX_RECORD_BYTES) {
            throw new UnreadableMutationException(WireFormat.tooLarge(value.length));
        }
        int id = WireFormat.schemaId(value);
        Schema writer = schemas.getIfPresent(id);
        if (writer == null) {
            writer = fetch(id, topic);
            schemas.put(id, writer);
        }
        return writer;
    }

    /** Learns the ID of this release's schema for {@code topic}, if it has one. */
    void preload(String topic) {
        checkState(registry != null, "the deserializer is not configured");
        Integer id = registry.find(topic, MutationSchemas.of(topic));
        if (id != null) {
            schemas.put(id, MutationSchemas.of(topic));
        }
    }

    private Schema fetch(int id, String topic) {
        checkState(registry != null, "the deserializer is not configured");
        String text = registry.schema(id, topic, MutationSchemas.of(topic));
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
