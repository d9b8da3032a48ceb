package io.sluice.edge.stream;

import com.google.protobuf.ByteString;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.proto.effective.EffectiveRecord;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The resources that Sluice serves for an Actor. */
public enum ActorResource implements ResourceType {
    POLICY(ResourceTypes.POLICY) {
        @Override
        public @Nullable ActorName owner(String name) {
            return parsed(name, text -> ActorIdentity.parse(text).name());
        }

        @Override
        public @Nullable String name(ActorName actor, EffectiveRecord record) {
            return record.getGeneration().isEmpty() ? null : actor + "/" + record.getUid();
        }

        @Override
        public String version(EffectiveRecord record) {
            return record.getGeneration();
        }

        @Override
        public ByteString body(EffectiveRecord record) {
            return record.getPolicy();
        }
    },

    BINDING(ResourceTypes.BINDING) {
        @Override
        public @Nullable ActorName owner(String name) {
            return parsed(name, ActorName::parse);
        }

        @Override
        public @Nullable String name(ActorName actor, EffectiveRecord record) {
            return record.hasBinding() ? actor.toString() : null;
        }

        @Override
        public String version(EffectiveRecord record) {
            return Resources.digest(body(record));
        }

        @Override
        public ByteString body(EffectiveRecord record) {
            return record.getBinding().toByteString();
        }
    };

    private final String url;

    ActorResource(String url) {
        this.url = url;
    }

    @Override
    public String url() {
        return url;
    }

    private static @Nullable ActorName parsed(String name, Function<String, ActorName> parser) {
        try {
            return parser.apply(name);
        } catch (InvalidInputException e) {
            return null;
        }
    }
}
