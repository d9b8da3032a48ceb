package io.sluice.edge.stream;

import com.google.common.hash.Hashing;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import io.envoyproxy.envoy.service.discovery.v3.Resource;

/** Wraps encoded messages as xDS resources. */
final class Resources {
    private static final int DIGEST_CHARS = 32;

    private Resources() {}

    static Resource of(String typeUrl, String name, String version, ByteString body) {
        return Resource.newBuilder()
                .setName(name)
                .setVersion(version)
                .setResource(Any.newBuilder().setTypeUrl(typeUrl).setValue(body))
                .build();
    }

    /** Tells a client that the version which it holds is current. */
    static Resource confirmation(Resource resource) {
        return resource.toBuilder().clearResource().build();
    }

    /** A version for a resource that has none of its own. */
    static String digest(ByteString body) {
        return Hashing.sha256().hashBytes(body.toByteArray()).toString().substring(0, DIGEST_CHARS);
    }
}
