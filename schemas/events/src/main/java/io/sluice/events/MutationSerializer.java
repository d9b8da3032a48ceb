package io.sluice.events;

import java.util.Map;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Writes mutations in Confluent's wire format. It asks the registry once for each topic, and registers the schema only
 * if {@code auto.register.schemas} is true. Safe for any thread once configured.
 */
public final class MutationSerializer implements Serializer<Mutation> {
    private final SchemaIds ids = new SchemaIds(MutationSchemas.actorMutation());

    @Override
    public void configure(Map<String, ?> config, boolean isKey) {
        ids.configure(config);
    }

    /**
     * Checks only what it could not write faithfully; {@link Mutations#validate} checks the rest.
     *
     * @throws io.sluice.api.InvalidInputException if the value would be too large, or a rule has an unknown field
     * @throws RegistryUnavailableException if the schema's ID cannot be had
     */
    @Override
    public byte[] serialize(String topic, Mutation mutation) {
        return ids.frame(topic, MutationWriter.encode(mutation));
    }
}
