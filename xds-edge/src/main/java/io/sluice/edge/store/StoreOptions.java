package io.sluice.edge.store;

import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

/** RocksDB set up for point reads, in native memory that does not grow with the number of Actors. */
final class StoreOptions implements AutoCloseable {
    private static final long CACHE_BYTES = 16L << 20;
    // A record is seldom read twice, and the system caches the files, so most of the cache is kept for indexes.
    private static final double CACHE_SHARE_OF_INDEXES = 0.75;
    private static final long WRITE_BUFFER_BYTES = 16L << 20;
    private static final int WRITE_BUFFERS = 3;
    private static final int FILTER_BITS_PER_KEY = 10;
    private static final double WRITE_BUFFER_FILTER_SHARE = 0.01;
    private static final int OPEN_FILES = 512;
    // A read looks in each file that has yet to be merged. Merging many at once rewrites the rest of the store less
    // often.
    private static final int UNMERGED_FILES_WITH_READS = 4;
    private static final int UNMERGED_FILES_WITHOUT_READS = 48;

    static {
        RocksDB.loadLibrary();
    }

    private final Cache cache =
            new LRUCache(CACHE_BYTES, /* numShardBits= */ 0, /* strictCapacityLimit= */ false, CACHE_SHARE_OF_INDEXES);
    private final Filter filter = new BloomFilter(FILTER_BITS_PER_KEY);
    private final Options options = new Options()
            .setCreateIfMissing(true)
            .setWriteBufferSize(WRITE_BUFFER_BYTES)
            .setMaxWriteBufferNumber(WRITE_BUFFERS)
            .setMemtableWholeKeyFiltering(true)
            .setMemtablePrefixBloomSizeRatio(WRITE_BUFFER_FILTER_SHARE)
            .setLevel0FileNumCompactionTrigger(UNMERGED_FILES_WITHOUT_READS)
            .setLevel0SlowdownWritesTrigger(2 * UNMERGED_FILES_WITHOUT_READS)
            .setLevel0StopWritesTrigger(3 * UNMERGED_FILES_WITHOUT_READS)
            // Most names that are asked for exist, so a filter on the last level would only be one more block to read.
            .setOptimizeFiltersForHits(true)
            .setMaxOpenFiles(OPEN_FILES)
            .setCompressionType(CompressionType.LZ4_COMPRESSION)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setKeepLogFileNum(2)
            // Indexes and filters would otherwise live outside the cache. Split up, a miss loads 4 KiB of one.
            .setTableFormatConfig(new BlockBasedTableConfig()
                    .setBlockCache(cache)
                    .setFilterPolicy(filter)
                    .setCacheIndexAndFilterBlocks(true)
                    .setCacheIndexAndFilterBlocksWithHighPriority(true)
                    .setIndexType(IndexType.kTwoLevelIndexSearch)
                    .setPartitionFilters(true)
                    .setPinL0FilterAndIndexBlocksInCache(true)
                    .setPinTopLevelIndexAndFilter(true));

    static MutableColumnFamilyOptions forReads(boolean reads) {
        return MutableColumnFamilyOptions.builder()
                .setLevel0FileNumCompactionTrigger(reads ? UNMERGED_FILES_WITH_READS : UNMERGED_FILES_WITHOUT_READS)
                .build();
    }

    Options get() {
        return options;
    }

    @Override
    public void close() {
        options.close();
        filter.close();
        cache.close();
    }
}
