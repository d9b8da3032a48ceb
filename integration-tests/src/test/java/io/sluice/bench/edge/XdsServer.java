package io.sluice.bench.edge;

import com.google.common.net.HostAndPort;
import io.sluice.proto.effective.EffectiveRecord;
import java.util.function.BiConsumer;

/**
 * A server under load.
 *
 * @param nodePrefix what its clients' node IDs start with
 * @param changes tells it of an Actor's new record, without waiting
 */
record XdsServer(
        HostAndPort address,
        String typeUrl,
        String nodePrefix,
        ProcessHandle process,
        BiConsumer<Integer, EffectiveRecord> changes) {}
