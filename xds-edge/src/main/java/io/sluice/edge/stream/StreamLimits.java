package io.sluice.edge.stream;

/**
 * What clients may cost an edge. When all together reach a limit, the identity that holds the most loses a stream.
 *
 * @param streams how many streams may be open
 * @param namesPerStream how many names one stream may hold, of all types
 * @param names how many names all streams together may hold
 * @param batchBytes how much a stream sends before it asks its transport for room again; the resource that crosses the
 *     line is still sent whole
 */
public record StreamLimits(int streams, int namesPerStream, int names, int batchBytes) {
    public static final StreamLimits DEFAULT = new StreamLimits(20_000, 250_000, 2_000_000, 64 * 1024);

    /** gRPC's default for a message, which clients can be expected to keep to. */
    public static final int MAX_REQUEST_BYTES = 4 << 20;

    /** Twice the length of the longest name that can exist. */
    static final int MAX_NAME_CHARS = 512;

    /** Twice the length of a version, which is a digest. */
    static final int MAX_VERSION_CHARS = 64;
}
