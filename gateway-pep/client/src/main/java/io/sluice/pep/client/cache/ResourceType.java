package io.sluice.pep.client.cache;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.name.ActorName;

/** What a cache must know about resources that are looked up by a {@code K} and kept as a {@code V}. */
public interface ResourceType<K, V> {
    String typeUrl();

    /** The resource's name on the wire, in at most 256 ASCII characters. */
    String name(K key);

    /** The Actor whose partition decides how current the resource is. */
    ActorName actor(K key);

    /** Reads a resource, or throws the checked exception or an {@code InvalidInputException}. */
    V decode(Any body) throws InvalidProtocolBufferException;
}
