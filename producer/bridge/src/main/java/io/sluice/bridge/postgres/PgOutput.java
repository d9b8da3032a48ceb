package io.sluice.bridge.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.sluice.api.name.ActorName;
import io.sluice.bridge.plan.Change;
import io.sluice.bridge.plan.Row;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Folds the messages of pgoutput, in protocol version 1 with binary values, into transactions. That version sends a
 * transaction only once it has committed, and whole. Confined to the reader's thread.
 */
final class PgOutput {
    private static final long POSTGRES_EPOCH_MICROS = 946_684_800_000_000L;
    // What a name and its entry in the map take, besides the values.
    private static final int OVERHEAD_BYTES = 200;

    /** One of our tables, with the place among {@link Table#columns} of each of its columns, or -1. */
    private record Relation(Table table, List<Integer> places) {}

    private record Tuple(@Nullable ActorName name, Row row) {}

    private final String schema;
    private final String signalPrefix;
    private final Map<Integer, Relation> relations = new HashMap<>();
    private Map<ActorName, Change> changes = new LinkedHashMap<>();
    private List<String> signals = new ArrayList<>();
    private @Nullable String gap;
    private int bytes;

    PgOutput(String schema, String signalPrefix) {
        this.schema = schema;
        this.signalPrefix = signalPrefix;
    }

    /** Returns the transaction that this message completes, if it does. */
    @Nullable
    Transaction accept(ByteBuffer message) {
        byte type = message.get();
        switch (type) {
            case 'C' -> {
                return commit(message);
            }
            case 'R' -> relation(message);
            case 'I', 'U', 'D' -> row(type, message);
            case 'T' -> truncate(message);
            case 'M' -> signal(message);
            case 'B', 'O', 'Y' -> {} // A beginning, an origin and a type say nothing that is needed.
            default -> giveUp("the stream has a message of the unknown type " + type);
        }
        return null;
    }

    private Transaction commit(ByteBuffer message) {
        skip(message, Byte.BYTES + Long.BYTES);
        long end = message.getLong();
        long committed = message.getLong() + POSTGRES_EPOCH_MICROS;
        Transaction transaction = new Transaction(end, committed, changes, signals, gap, bytes);
        changes = new LinkedHashMap<>();
        signals = new ArrayList<>();
        gap = null;
        bytes = 0;
        return transaction;
    }

    private void relation(ByteBuffer message) {
        int id = message.getInt();
        String namespace = name(message);
        String relation = name(message);
        relations.remove(id);
        for (Table table : Table.values()) {
            if (namespace.equals(schema) && relation.equals(table.relation)) {
                relations.put(id, new Relation(table, places(table, message)));
            }
        }
    }

    private static List<Integer> places(Table table, ByteBuffer message) {
        skip(message, Byte.BYTES);
        List<Integer> places = new ArrayList<>();
        for (int left = message.getShort(); left > 0; left--) {
            skip(message, Byte.BYTES);
            places.add(table.columns().indexOf(name(message)));
            skip(message, 2 * Integer.BYTES);
        }
        return places;
    }

    private void row(byte type, ByteBuffer message) {
        Relation relation = relations.get(message.getInt());
        if (relation == null || !makeRoom(message)) {
            return;
        }
        // 'N' introduces the new row. A delete has the old key instead, and an update may have both.
        Tuple old = message.get() == 'N' ? null : tuple(relation, message);
        if (old != null && type == 'U') {
            skip(message, Byte.BYTES);
        }
        Tuple current = type == 'D' ? null : tuple(relation, message);
        if (gap == null) {
            fold(relation.table(), type == 'I', old, current);
        }
    }

    private void fold(Table table, boolean inserted, @Nullable Tuple old, @Nullable Tuple current) {
        if (current == null) {
            edit(old, table == Table.ACTORS ? change -> Change.ABSENT : Change::deletePolicy);
        } else if (old != null && !Objects.equals(old.name(), current.name())) {
            // What was left unchanged, such as a large value, is known only under the old name.
            giveUp("a row's key was updated");
        } else if (table == Table.POLICIES) {
            edit(current, change -> change.putPolicy(current.row()));
        } else if (inserted) {
            edit(current, change -> change.insertActor(current.row()));
        } else {
            edit(current, change -> change.updateActor(current.row()));
        }
    }

    private void edit(@Nullable Tuple tuple, UnaryOperator<Change> edit) {
        if (tuple != null && tuple.name() != null) {
            changes.put(tuple.name(), edit.apply(changes.getOrDefault(tuple.name(), Change.NONE)));
        }
    }

    private Tuple tuple(Relation relation, ByteBuffer message) {
        String[] texts = {"", "", ""};
        long version = 0;
        ByteString proto = ByteString.EMPTY;
        int found = 0;
        for (int column = 0, count = message.getShort(); column < count; column++) {
            int place = relation.places().get(column);
            byte kind = message.get();
            // 'n' is a null, and 'u' a large value that an update left alone.
            boolean sent = kind != 'n' && kind != 'u';
            ByteString value = sent ? value(message) : ByteString.EMPTY;
            if (place == 4) {
                proto = kind == 'u' ? null : value;
            } else if (place == 3) {
                version = value.size() == Long.BYTES
                        ? value.asReadOnlyByteBuffer().getLong()
                        : 0;
            } else if (place >= 0) {
                texts[place] = value.toStringUtf8();
            }
            boolean ofKey = place == 0 || place == 1;
            found += place >= 0 && (sent || !ofKey) ? 1 : 0;
        }
        if (found < relation.table().columns().size()) {
            giveUp("a change to " + relation.table().relation + " lacks a column or its key");
        }
        return new Tuple(gap == null ? Table.key(texts[0], texts[1]) : null, new Row(texts[2], version, proto));
    }

    private void truncate(ByteBuffer message) {
        int count = message.getInt();
        skip(message, Byte.BYTES);
        for (int i = 0; i < count; i++) {
            Relation relation = relations.get(message.getInt());
            if (relation != null) {
                giveUp(relation.table().relation + " was truncated");
            }
        }
    }

    private void signal(ByteBuffer message) {
        boolean transactional = message.get() == 1;
        skip(message, Long.BYTES);
        if (transactional && name(message).equals(signalPrefix) && makeRoom(message)) {
            signals.add(value(message).toStringUtf8());
        }
    }

    private boolean makeRoom(ByteBuffer message) {
        if (gap == null && message.remaining() > Transaction.MAX_BYTES - OVERHEAD_BYTES - bytes) {
            giveUp("one transaction changed more than " + (Transaction.MAX_BYTES >> 20) + " MiB");
        }
        if (gap == null) {
            bytes += message.remaining() + OVERHEAD_BYTES;
        }
        return gap == null;
    }

    private void giveUp(String reason) {
        gap = reason;
        changes.clear();
    }

    private static ByteString value(ByteBuffer message) {
        return ByteString.copyFrom(message, message.getInt());
    }

    private static String name(ByteBuffer message) {
        int length = 0;
        while (message.get(message.position() + length) != 0) {
            length++;
        }
        String name = ByteString.copyFrom(message, length).toString(UTF_8);
        skip(message, Byte.BYTES);
        return name;
    }

    private static void skip(ByteBuffer message, int count) {
        message.position(message.position() + count);
    }
}
