package io.sluice.pep.egress.audit;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.sluice.api.name.ActorIdentity;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The audit log's format: one JSON object a line, in ASCII, without the fields that are unknown. */
final class AuditLines {
    private static final int VERSION = 1;

    /** Always six decimals, so that times sort as text. */
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    /** Some readers also break lines at U+0085 and U+2028, so nothing outside ASCII is written bare. */
    private static final JsonFactory JSON = new JsonFactoryBuilder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .rootValueSeparator((String) null)
            .build();

    private AuditLines() {}

    /** Writes the records, then a line for those that were {@code lost}, if any were. Closes {@code out}. */
    static void write(OutputStream out, List<AuditRecord> records, long lost) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)) {
            for (AuditRecord record : records) {
                begin(json, record.time(), record.event());
                details(json, record);
                end(json);
            }
            if (lost > 0) {
                begin(json, Instant.now(), "lost");
                json.writeNumberField("count", lost);
                end(json);
            }
        }
    }

    private static void begin(JsonGenerator json, Instant time, String event) throws IOException {
        json.writeStartObject();
        json.writeNumberField("v", VERSION);
        json.writeStringField("time", TIME.format(time));
        json.writeStringField("event", event);
    }

    private static void details(JsonGenerator json, AuditRecord record) throws IOException {
        text(json, "stage", record.stage());
        text(json, "outcome", record.outcome());
        ActorIdentity actor = record.actor();
        if (actor != null) {
            text(json, "actor", actor.name());
            text(json, "uid", actor.uid());
        }
        text(json, "host", record.host());
        if (record.port() > 0) {
            json.writeNumberField("port", record.port());
        }
        text(json, "generation", record.generation());
        if (record.rule() >= 0) {
            json.writeNumberField("rule", record.rule());
        }
        text(json, "reason", record.reason());
    }

    private static void text(JsonGenerator json, String field, @Nullable Object value) throws IOException {
        if (value != null) {
            json.writeStringField(field, value.toString());
        }
    }

    private static void end(JsonGenerator json) throws IOException {
        json.writeEndObject();
        json.writeRaw('\n');
    }
}
