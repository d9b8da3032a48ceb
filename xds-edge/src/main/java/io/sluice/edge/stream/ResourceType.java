package io.sluice.edge.stream;

import com.google.protobuf.ByteString;
import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import org.jspecify.annotations.Nullable;

/** A kind of resource, of which an Actor's effective record yields at most one. */
public interface ResourceType {
    String url();

    /** The Actor whose record decides the resource of this name, or null if no resource can have the name. */
    @Nullable
    ActorName owner(String name);

    /** The name of the resource that the record yields, or null if it yields none. */
    @Nullable
    String name(ActorName actor, EffectiveRecord record);

    /** The version of that resource. Equal versions mean equal content, on every edge. */
    String version(EffectiveRecord record);

    /** That resource's encoded message. */
    ByteString body(EffectiveRecord record);
}
