package io.sluice.edge.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.name.ActorName;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.Snapshot;
import io.sluice.proto.effective.EffectiveRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.rocksdb.FlushOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * The effective topic's latest record for each Actor. One thread writes it; each snapshot may go to another, and must
 * be closed before the store is. Methods throw {@link StoreException}.
 *
 * <p>Changes take effect together, at {@link #commit}. Kafka is the write-ahead log: a crash loses the whole commits
 * since the store last wrote a file, and what they held is read again. {@link #persist} and {@link #close} write one.
 */
public final class Store implements AutoCloseable {
    // No Actor's key starts with a tilde.
    private static final byte[] CHECKPOINT_KEY = "~checkpoint".getBytes(US_ASCII);
    private static final byte[] UNREADABLE_PREFIX = "~unreadable/".getBytes(US_ASCII);

    private final Path dir;
    private final StoreOptions options;
    private final RocksDB db;
    private final WriteOptions writeOptions = new WriteOptions().setDisableWAL(true);
    private final WriteBatch batch = new WriteBatch();
    // What the batch will do to the notes on unreadable keys, which reads cannot see yet.
    private final Map<ByteBuffer, Boolean> batchedNotes = new HashMap<>();
    private long unreadableCount;

    private Store(Path dir, StoreOptions options, RocksDB db) {
        this.dir = dir;
        this.options = options;
        this.db = db;
    }

    /** Opens the store in {@code dir}, or makes an empty one. */
    public static Store open(Path dir) {
        StoreOptions options = new StoreOptions();
        Store store;
        try {
            Files.createDirectories(dir);
            store = new Store(dir, options, RocksDB.open(options.get(), dir.toString()));
        } catch (IOException e) {
            options.close();
            throw new StoreException(dir, new IOException("cannot make the directory: " + e, e), false);
        } catch (RocksDBException e) {
            options.close();
            // A lost file comes as an I/O error, like a store in use. That one is safe, since erase takes its lock.
            throw new StoreException(dir, e, true);
        }
        try {
            store.countUnreadable();
        } catch (RocksDBException e) {
            store.close();
            throw new StoreException(dir, e);
        }
        return store;
    }

    /** Deletes RocksDB's own files from {@code dir}. Fails if the store is open, in this process or another. */
    public static void erase(Path dir) {
        try (StoreOptions options = new StoreOptions()) {
            RocksDB.destroyDB(dir.toString(), options.get());
        } catch (RocksDBException e) {
            throw new StoreException(dir, e, false);
        }
    }

    /** The last commit's checkpoint, or null if the store is empty. */
    public @Nullable Checkpoint checkpoint() {
        try (RocksIterator keys = db.newIterator()) {
            byte[] encoded = db.get(CHECKPOINT_KEY);
            if (encoded != null) {
                return Checkpoint.decode(encoded);
            }
            keys.seekToFirst();
            keys.status();
            if (keys.isValid()) {
                throw new IOException("it has records but no checkpoint");
            }
            return null;
        } catch (IOException e) {
            throw new StoreException(dir, e, true);
        } catch (RocksDBException e) {
            throw new StoreException(dir, e);
        }
    }

    /** Sets the encoded {@code EffectiveRecord} under an Actor's key, or deletes it if {@code value} is null. */
    public void put(byte[] key, byte @Nullable [] value) {
        try {
            if (value == null) {
                batch.delete(key);
            } else {
                batch.put(key, value);
            }
        } catch (RocksDBException e) {
            throw new StoreException(dir, e);
        }
    }

    /** Notes whether the latest record under a key of the topic could be read. */
    public void note(int partition, byte[] key, boolean readable) {
        if (readable && unreadableCount == 0) {
            return;
        }
        byte[] noteKey = Bytes.concat(UNREADABLE_PREFIX, Ints.toByteArray(partition), key);
        Boolean batched = batchedNotes.put(ByteBuffer.wrap(noteKey), readable);
        try {
            boolean wasReadable = batched == null ? db.get(noteKey) == null : batched;
            if (readable != wasReadable) {
                unreadableCount += readable ? -1 : 1;
                put(noteKey, readable ? null : new byte[0]);
            }
        } catch (RocksDBException e) {
            throw new StoreException(dir, e);
        }
    }

    /** How many keys have a latest record that could not be read. */
    public long unreadableCount() {
        return unreadableCount;
    }

    public void commit(Checkpoint checkpoint) {
        try {
            batch.put(CHECKPOINT_KEY, checkpoint.encode());
            db.write(writeOptions, batch);
        } catch (RocksDBException e) {
            throw new StoreException(dir, e);
        }
        batch.clear();
        batchedNotes.clear();
    }

    /** Starts putting every commit so far on disk, and does not wait for that. */
    public void persist() {
        try (FlushOptions atOnce = new FlushOptions().setWaitForFlush(false).setAllowWriteStall(true)) {
            db.flush(atOnce);
        } catch (RocksDBException e) {
            throw new StoreException(dir, e);
        }
    }

    /** Says whether anything reads the store. It opens on the assumption that nothing does. */
    public void expectReads(boolean reads) {
        try {
            db.setOptions(StoreOptions.forReads(reads));
        } catch (RocksDBException e) {
            throw new StoreException(dir, e);
        }
    }

    /** The store as of the last commit, whose checkpoint held {@code log}. */
    public Snapshot snapshot(LogState log) {
        return new RocksSnapshot(log);
    }

    @Override
    public void close() {
        batch.close();
        writeOptions.close();
        db.close();
        options.close();
    }

    private void countUnreadable() throws RocksDBException {
        try (RocksIterator notes = db.newIterator()) {
            for (notes.seek(UNREADABLE_PREFIX); notes.isValid() && isNote(notes.key()); notes.next()) {
                unreadableCount++;
            }
            notes.status();
        }
    }

    private static boolean isNote(byte[] key) {
        return Arrays.mismatch(key, UNREADABLE_PREFIX) == UNREADABLE_PREFIX.length;
    }

    private final class RocksSnapshot implements Snapshot {
        private final LogState log;
        private final org.rocksdb.Snapshot instant = db.getSnapshot();
        private final ReadOptions readOptions = new ReadOptions().setSnapshot(instant);

        RocksSnapshot(LogState log) {
            this.log = log;
        }

        @Override
        public LogState log() {
            return log;
        }

        @Override
        public @Nullable EffectiveRecord read(ActorName actor) {
            try {
                byte[] value = db.get(readOptions, actor.key());
                return value == null ? null : EffectiveRecord.parseFrom(value);
            } catch (InvalidProtocolBufferException e) {
                throw new StoreException(dir, e, true);
            } catch (RocksDBException e) {
                throw new StoreException(dir, e);
            }
        }

        @Override
        public void close() {
            readOptions.close();
            db.releaseSnapshot(instant);
        }
    }
}
