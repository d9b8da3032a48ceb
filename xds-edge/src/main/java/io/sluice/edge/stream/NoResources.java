package io.sluice.edge.stream;

import com.google.protobuf.ByteString;
import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import org.jspecify.annotations.Nullable;

/** A type of which no Actor has a resource, so that its names are answered as removed like any others. */
record NoResources(String url) implements ResourceType {
    @Override
    public @Nullable ActorName owner(String name) {
        return null;
    }

    @Override
    public @Nullable String name(ActorName actor, EffectiveRecord record) {
        return null;
    }

    @Override
    public String version(EffectiveRecord record) {
        return "";
    }

    @Override
    public ByteString body(EffectiveRecord record) {
        return ByteString.EMPTY;
    }
}
