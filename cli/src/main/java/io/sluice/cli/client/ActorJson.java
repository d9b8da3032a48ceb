package io.sluice.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.client.WireJson.Field;
import io.sluice.cli.client.WireJson.Kind;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.BlockDescription;
import io.sluice.proto.directory.DescribeActorsResponse;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.LifecycleDescription;
import io.sluice.proto.directory.RejectionDescription;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * An Actor's description in protobuf's JSON mapping, on one line. It states zeros and empty lists too, but not absent
 * rules: a listing leaves all rules out. Protobuf's descriptors are slow to load, so a test holds these fields to them.
 */
final class ActorJson {
    private static final Field[] LIFECYCLE = {
        new Field(LifecycleDescription.VERSION_FIELD_NUMBER, "version", Kind.INT64),
        new Field(LifecycleDescription.STATE_FIELD_NUMBER, "state", Kind.STRING),
        new Field(LifecycleDescription.WORKER_ADDRESS_FIELD_NUMBER, "workerAddress", Kind.STRING),
        new Field(LifecycleDescription.WORKER_SPIFFE_ID_FIELD_NUMBER, "workerSpiffeId", Kind.STRING),
        new Field(LifecycleDescription.RUN_FIELD_NUMBER, "run", Kind.INT64)
    };
    private static final Field[] DOCUMENT = {
        new Field(DocumentDescription.NAME_FIELD_NUMBER, "name", Kind.STRING),
        new Field(DocumentDescription.UID_FIELD_NUMBER, "uid", Kind.STRING),
        new Field(DocumentDescription.CREATE_TIME_FIELD_NUMBER, "createTime", Kind.TIME),
        new Field(DocumentDescription.VERSION_FIELD_NUMBER, "version", Kind.INT64),
        new Field(DocumentDescription.DELETED_FIELD_NUMBER, "deleted", Kind.BOOL),
        new Field(DocumentDescription.RULES_FIELD_NUMBER, "rules", Kind.RULES)
    };
    private static final Field[] REJECTION = {
        new Field(RejectionDescription.REASON_FIELD_NUMBER, "reason", Kind.STRING),
        new Field(RejectionDescription.OFFSET_FIELD_NUMBER, "offset", Kind.INT64),
        new Field(RejectionDescription.LOG_TIME_FIELD_NUMBER, "logTime", Kind.TIME),
        new Field(RejectionDescription.LIFECYCLE_SPOILED_FIELD_NUMBER, "lifecycleSpoiled", Kind.BOOL),
        new Field(RejectionDescription.SPOILED_DOCUMENTS_FIELD_NUMBER, "spoiledDocuments", Kind.STRINGS)
    };
    private static final Field[] BLOCK = {
        new Field(BlockDescription.AUTHOR_FIELD_NUMBER, "author", Kind.STRING),
        new Field(BlockDescription.LOG_TIME_FIELD_NUMBER, "logTime", Kind.TIME)
    };
    private static final Field[] ACTOR = {
        new Field(ActorDescription.ATESPACE_FIELD_NUMBER, "atespace", Kind.STRING),
        new Field(ActorDescription.NAME_FIELD_NUMBER, "name", Kind.STRING),
        new Field(ActorDescription.UID_FIELD_NUMBER, "uid", Kind.STRING),
        new Field(ActorDescription.CREATE_TIME_FIELD_NUMBER, "createTime", Kind.TIME),
        new Field(ActorDescription.LIFECYCLE_FIELD_NUMBER, "lifecycle", Kind.MESSAGE, LIFECYCLE),
        new Field(ActorDescription.DOCUMENTS_FIELD_NUMBER, "documents", Kind.MESSAGES, DOCUMENT),
        new Field(ActorDescription.SOURCE_FIELD_NUMBER, "source", Kind.STRING),
        new Field(ActorDescription.AUTHOR_FIELD_NUMBER, "author", Kind.STRING),
        new Field(ActorDescription.UPDATE_TIME_FIELD_NUMBER, "updateTime", Kind.TIME),
        new Field(ActorDescription.GENERATION_FIELD_NUMBER, "generation", Kind.STRING),
        new Field(ActorDescription.EFFECTIVE_RULES_FIELD_NUMBER, "effectiveRules", Kind.RULES),
        new Field(ActorDescription.REJECTION_FIELD_NUMBER, "rejection", Kind.MESSAGE, REJECTION),
        new Field(ActorDescription.PARTITION_FIELD_NUMBER, "partition", Kind.INT32),
        new Field(ActorDescription.POSITION_FIELD_NUMBER, "position", Kind.INT64),
        new Field(ActorDescription.DEAD_UIDS_FIELD_NUMBER, "deadUids", Kind.STRINGS),
        new Field(ActorDescription.DOUBT_TIME_FIELD_NUMBER, "doubtTime", Kind.TIME),
        new Field(ActorDescription.BLOCK_FIELD_NUMBER, "block", Kind.MESSAGE, BLOCK),
        new Field(ActorDescription.SHARED_DOCUMENTS_FIELD_NUMBER, "sharedDocuments", Kind.MESSAGES, DOCUMENT),
        new Field(ActorDescription.SHARED_PENDING_FIELD_NUMBER, "sharedPending", Kind.BOOL),
        new Field(ActorDescription.DENIAL_FIELD_NUMBER, "denial", Kind.STRING)
    };
    private static final Field PAGE =
            new Field(DescribeActorsResponse.ACTORS_FIELD_NUMBER, "actors", Kind.MESSAGES, ACTOR);

    private ActorJson() {}

    static String of(ActorDescription actor) {
        byte[] page =
                DescribeActorsResponse.newBuilder().addActors(actor).build().toByteArray();
        return new String(ofPage(page).getFirst(), UTF_8);
    }

    /** The Actors of an encoded {@link DescribeActorsResponse}, in UTF-8. Sorted as bytes, they are in order of name. */
    static List<byte[]> ofPage(byte[] page) {
        try {
            return WireJson.each(PAGE, page);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the resolver's answer", e);
        }
    }
}
