package io.sluice.events;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.avro.Schema;

/**
 * This release's Avro schemas, and their place in a registry: the subject {@code <topic>-value}. A topic named {@code
 * <prefix>.policy-mutations} holds shared mutations, and any other holds Actors' mutations.
 */
public final class MutationSchemas {
    // One parser for both, because the second file names records that the first defines.
    private static final Schema.Parser PARSER = new Schema.Parser();
    private static final Schema ACTOR_MUTATION = load("actor-mutation.avsc");
    private static final Schema SHARED_MUTATION = load("shared-mutation.avsc");

    private MutationSchemas() {}

    public static Schema actorMutation() {
        return ACTOR_MUTATION;
    }

    /** Its {@code toString()} is self-contained, and is what a registry holds. */
    public static Schema sharedMutation() {
        return SHARED_MUTATION;
    }

    /** Registers the topic's schema unless it is there already, and returns its ID. */
    public static int register(Map<String, ?> config, String topic) {
        return new RegistryClient(RegistrySettings.parse(config)).register(topic, of(topic));
    }

    /** Whether the registry holds this release's schema for {@code topic}. */
    public static boolean isRegistered(Map<String, ?> config, String topic) {
        return new RegistryClient(RegistrySettings.parse(config)).find(topic, of(topic)) != null;
    }

    /** Throws {@link RegistryUnavailableException} unless the registry answers, and holds this release's schema. */
    public static void requireRegistered(Map<String, ?> config, String topic) {
        new RegistryClient(RegistrySettings.parse(config)).lookUp(topic, of(topic));
    }

    static Schema of(String topic) {
        return topic.endsWith(".policy-mutations") ? SHARED_MUTATION : ACTOR_MUTATION;
    }

    private static Schema load(String resource) {
        try (InputStream text = MutationSchemas.class.getResourceAsStream(resource)) {
            return PARSER.parse(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
