package io.sluice.cli.client;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Timestamp;
import com.google.protobuf.WireFormat;
import io.sluice.proto.substrate.EgressRule;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns encoded messages into protobuf's JSON mapping, from bytes to bytes. Over a list of 100,000 Actors, parsing them
 * and printing them by reflection, as protobuf does, takes several times as long.
 */
final class WireJson {
    /** Each has the JSON of an absent value. Where that is empty, the field is left out. */
    enum Kind {
        STRING("\"\""),
        BOOL("false"),
        INT32("0"),
        INT64("\"0\""),
        TIME(""),
        MESSAGE(""),
        STRINGS("[]"),
        MESSAGES("[]"),
        RULES("");

        private final String absent;

        Kind(String absent) {
            this.absent = absent;
        }
    }

    /** One field of a message, with its JSON encoded beforehand. */
    static final class Field {
        private final int number;
        private final Kind kind;
        private final boolean repeated;
        private final Field[] parts;
        private final byte[] opening;
        private final byte[] absent;

        /** A message's {@code parts} are in the order of their numbers. */
        Field(int number, String name, Kind kind, Field... parts) {
            this.number = number;
            this.kind = kind;
            this.parts = parts;
            repeated = kind == Kind.STRINGS || kind == Kind.MESSAGES || kind == Kind.RULES;
            String label = '"' + name + "\":";
            opening = (repeated ? label + "[" : label).getBytes(US_ASCII);
            absent = (kind.absent.isEmpty() ? "" : label + kind.absent + ",").getBytes(US_ASCII);
        }
    }

    private final byte[] wire;
    private final CodedInputStream in;
    private final JsonBytes json = new JsonBytes();
    private final byte[] time = "0000-00-00T00:00:00.000000000Z".getBytes(US_ASCII);
    // Of the value that comes next. It is 0 at the end of a message.
    private int tag;

    private WireJson(byte[] wire) throws IOException {
        this.wire = wire;
        in = CodedInputStream.newInstance(wire);
        tag = in.readTag();
    }

    /** Each message in one repeated field of {@code wire}, as a line of UTF-8 without its end. */
    static List<byte[]> each(Field repeated, byte[] wire) throws IOException {
        WireJson reader = new WireJson(wire);
        List<byte[]> lines = new ArrayList<>();
        while (reader.isAt(repeated.number)) {
            reader.value(repeated);
            lines.add(reader.json.take());
        }
        reader.skipToEnd();
        return lines;
    }

    private void field(Field field) throws IOException {
        if (!isAt(field.number)) {
            json.add(field.absent);
            return;
        }
        json.add(field.opening);
        value(field);
        if (field.repeated) {
            while (isAt(field.number)) {
                json.add(',');
                value(field);
            }
            json.add(']');
        }
        json.add(',');
    }

    private void value(Field field) throws IOException {
        switch (field.kind) {
            case STRING, STRINGS -> string();
            case BOOL -> json.add(Boolean.toString(in.readBool()));
            case INT32 -> json.add(Integer.toString(in.readInt32()));
            case INT64 -> {
                // The mapping quotes these, because a JSON number cannot hold them all.
                json.add('"');
                json.add(Long.toString(in.readInt64()));
                json.add('"');
            }
            case TIME -> time();
            case MESSAGE, MESSAGES -> message(field.parts);
            case RULES -> json.add(Formats.json(EgressRule.parseFrom(in.readBytes())));
        }
        nextTag();
    }

    private void message(Field[] fields) throws IOException {
        int ownTag = tag;
        int outerLimit = enter();
        json.add('{');
        for (Field field : fields) {
            field(field);
        }
        json.closeObject();
        leave(outerLimit, ownTag);
    }

    private void string() throws IOException {
        int length = in.readRawVarint32();
        int start = in.getTotalBytesRead();
        in.skipRawBytes(length);
        json.addString(wire, start, length);
    }

    private void time() throws IOException {
        int ownTag = tag;
        int outerLimit = enter();
        long seconds = numberOrZero(Timestamp.SECONDS_FIELD_NUMBER);
        int nanos = (int) numberOrZero(Timestamp.NANOS_FIELD_NUMBER);
        leave(outerLimit, ownTag);

        // By hand, because java.time's text would cost as much as all the rest of an Actor.
        LocalDateTime utc = LocalDateTime.ofEpochSecond(seconds, nanos, ZoneOffset.UTC);
        checkArgument(utc.getYear() >= 1 && utc.getYear() <= 9999, "no timestamp can be %s", utc);
        digits(0, 4, utc.getYear());
        digits(5, 7, utc.getMonthValue());
        digits(8, 10, utc.getDayOfMonth());
        digits(11, 13, utc.getHour());
        digits(14, 16, utc.getMinute());
        digits(17, 19, utc.getSecond());
        time[19] = '.';
        digits(20, 29, nanos);
        int zone = nanos == 0 ? 19 : nanos % 1_000_000 == 0 ? 23 : nanos % 1_000 == 0 ? 26 : 29;
        time[zone] = 'Z';
        json.add('"');
        json.add(time, 0, zone + 1);
        json.add('"');
    }

    private void digits(int from, int to, int value) {
        int rest = value;
        for (int i = to - 1; i >= from; i--) {
            int tens = rest / 10;
            time[i] = (byte) ('0' + rest - 10 * tens);
            rest = tens;
        }
    }

    private long numberOrZero(int number) throws IOException {
        if (!isAt(number)) {
            return 0;
        }
        long value = in.readInt64();
        nextTag();
        return value;
    }

    private int enter() throws IOException {
        int outerLimit = in.pushLimit(in.readRawVarint32());
        tag = in.readTag();
        return outerLimit;
    }

    private void leave(int outerLimit, int ownTag) throws IOException {
        skipToEnd();
        in.popLimit(outerLimit);
        tag = ownTag;
    }

    private void skipToEnd() throws IOException {
        var _ = isAt(Integer.MAX_VALUE);
    }

    /** Passes over fields with lower numbers, which a later release may have added. */
    private boolean isAt(int number) throws IOException {
        while (tag != 0 && WireFormat.getTagFieldNumber(tag) < number) {
            in.skipField(tag);
            nextTag();
        }
        return WireFormat.getTagFieldNumber(tag) == number;
    }

    /** A resolver writes fields in order. One that came late would otherwise pass for absent. */
    private void nextTag() throws IOException {
        int previous = tag;
        tag = in.readTag();
        if (tag != 0 && tag < previous) {
            throw new InvalidProtocolBufferException("field " + WireFormat.getTagFieldNumber(tag) + " is out of order");
        }
    }
}
