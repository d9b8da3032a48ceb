package io.sluice.edge.store;

import java.nio.file.Path;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** The store could not be read or written. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean corrupt;

    StoreException(Path dir, Exception cause, boolean corrupt) {
        super("cannot use the store in " + dir + ": " + cause.getMessage(), cause);
        this.corrupt = corrupt;
    }

    StoreException(Path dir, RocksDBException cause) {
        this(dir, cause, cause.getStatus() != null && cause.getStatus().getCode() == Status.Code.Corruption);
    }

    /** Whether the content is at fault, which a rebuild mends, rather than the disk or its permissions. */
    public boolean isCorrupt() {
        return corrupt;
    }
}
