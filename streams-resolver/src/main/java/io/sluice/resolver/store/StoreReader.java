package io.sluice.resolver.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.name.ActorName;
import io.sluice.proto.state.AtespaceProgress;
import io.sluice.proto.state.Checkpoint;
import io.sluice.proto.state.Seal;
import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.history.Seals;
import io.sluice.resolver.history.Trails;
import io.sluice.resolver.shared.SharedKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Reads one partition's store from any thread. What it returns may be uncommitted; see {@link PartitionStatus}. */
public final class StoreReader {
    private static final int PAGE_BYTES = 256 * 1024;

    /** One name and its state. */
    public record Entry(ActorName name, StoredActor actor) {}

    /** One atespace and the holder of its shared documents. */
    public record Shared(String atespace, StoredActor holder) {}

    private final ReadOnlyKeyValueStore<Bytes, byte[]> store;

    public StoreReader(ReadOnlyKeyValueStore<Bytes, byte[]> store) {
        this.store = store;
    }

    /** An Actor's state, which is the empty message for an unknown name. */
    public StoredActor get(ActorName name) {
        return StoreFormat.decodeActor(store.get(Bytes.wrap(name.key())));
    }

    /** The partition's own state, which is the empty message before its first heartbeat. */
    public Checkpoint checkpoint() {
        return Objects.requireNonNullElse(
                StoreFormat.decodeCheckpoint(store.get(StoreFormat.CHECKPOINT)), Checkpoint.getDefaultInstance());
    }

    /** The holder of an atespace's shared documents, which is the empty message if it never had any. */
    public StoredActor shared(String atespace) {
        return StoreFormat.decodeActor(store.get(StoreFormat.key(SharedKeys.documents(atespace))));
    }

    /** The seals of the entry under {@code key}. */
    public Seals seals(String key) {
        return new Seals() {
            @Override
            public @Nullable Seal atOrBefore(long offset) {
                return offset < 0 ? null : first(store.reverseRange(sealKey(key, 0), sealKey(key, offset)));
            }

            @Override
            public @Nullable Seal atOrAfter(long offset) {
                return first(store.range(sealKey(key, offset), sealKey(key, Long.MAX_VALUE)));
            }
        };
    }

    private static Bytes sealKey(String key, long offset) {
        return StoreFormat.key(Trails.key(key, offset));
    }

    private static @Nullable Seal first(KeyValueIterator<Bytes, byte[]> entries) {
        try (entries) {
            return entries.hasNext() ? StoreFormat.decodeOr(entries.next().value, Seal.getDefaultInstance()) : null;
        }
    }

    public AtespaceProgress progress(String atespace) {
        return StoreFormat.decodeOr(
                store.get(StoreFormat.key(SharedKeys.progress(atespace))), AtespaceProgress.getDefaultInstance());
    }

    /**
     * The next entries in order of name, and none at the end. Paging keeps a slow reader from pinning RocksDB's files.
     *
     * @param atespace empty for all
     * @param after the last name of the page before; empty for the first page
     */
    public List<Entry> page(String atespace, String after) {
        String prefix = atespace.isEmpty() ? "" : atespace + "/";
        return page(prefix, after, (key, actor) -> new Entry(ActorName.parse(key), actor));
    }

    /** Likewise for the atespaces that have had shared documents. */
    public List<Shared> sharedPage(String after) {
        String prefix = SharedKeys.documents("");
        return page(prefix, prefix + after, (key, holder) -> new Shared(key.substring(prefix.length()), holder));
    }

    private <T> List<T> page(String prefix, String after, BiFunction<String, StoredActor, T> form) {
        List<T> page = new ArrayList<>();
        try (KeyValueIterator<Bytes, byte[]> entries = StoreFormat.range(store, prefix, after)) {
            int bytes = 0;
            while (bytes < PAGE_BYTES && entries.hasNext()) {
                KeyValue<Bytes, byte[]> entry = entries.next();
                bytes += entry.value.length;
                page.add(form.apply(new String(entry.key.get(), UTF_8), StoreFormat.decodeActor(entry.value)));
            }
        }
        return page;
    }
}
