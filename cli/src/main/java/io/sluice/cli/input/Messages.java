package io.sluice.cli.input;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.JsonFormat;
import io.sluice.api.InvalidInputException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a value as a protobuf message, by protobuf's JSON mapping. {@link JsonFormat} converts the numbers and times.
 * The fields are walked here, because its errors do not say where they are.
 */
final class Messages {
    private static final Splitter STEPS = Splitter.onPattern("[.\\[\\]]").omitEmptyStrings();

    /** Fits every number and time, needs no escaping in JSON, and leaves out exponents that take long to expand. */
    private static final Pattern NUMBER_OR_TIME = Pattern.compile("[0-9TZ:.+-]{1,40}");

    private Messages() {}

    static void merge(Value value, Message.Builder builder) {
        Descriptor type = builder.getDescriptorForType();
        Set<FieldDescriptor> seen = new HashSet<>();
        value.fields().forEach((key, child) -> {
            FieldDescriptor field = find(type, key);
            if (field == null) {
                throw child.unknownField(type.getFields().stream()
                        .map(FieldDescriptor::getJsonName)
                        .toList());
            }
            if (!seen.add(field)) {
                throw child.fault("is given twice, as " + field.getJsonName() + " and as " + field.getName());
            }
            if (child.isNull()) {
                return;
            }
            if (field.isRepeated()) {
                child.items().forEach(item -> builder.addRepeatedField(field, convert(item, field, builder)));
            } else {
                builder.setField(field, convert(child, field, builder));
            }
        });
    }

    /** Gives a fault in the message that was read from {@code value} the line and the spelling that it has there. */
    static InvalidInputException locate(InvalidInputException fault, Value value) {
        Value at = value;
        FieldPath path = value.path();
        for (String step : STEPS.split(fault.field())) {
            Integer index = Ints.tryParse(step);
            Value next = index != null ? at.items().get(index) : child(at, step);
            at = next == null ? at : next;
            path = next == null ? path.field(step) : next.path();
        }
        return path.fault(at.place(), fault.reason());
    }

    private static @Nullable Value child(Value parent, String jsonName) {
        for (Map.Entry<String, Value> field : parent.fields().entrySet()) {
            if (field.getKey().replace("_", "").equalsIgnoreCase(jsonName)
                    && !field.getValue().isNull()) {
                return field.getValue();
            }
        }
        return null;
    }

    private static @Nullable FieldDescriptor find(Descriptor type, String key) {
        for (FieldDescriptor field : type.getFields()) {
            if (field.getJsonName().equals(key) || field.getName().equals(key)) {
                return field;
            }
        }
        return null;
    }

    private static Object convert(Value value, FieldDescriptor field, Message.Builder parent) {
        if (field.getJavaType() == FieldDescriptor.JavaType.STRING) {
            return value.text();
        }
        if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
            return convertText(value, field, parent, "a whole number in range");
        }
        if (field.getMessageType().equals(Timestamp.getDescriptor())) {
            return convertText(value, field, parent, "a time such as 2027-01-31T09:30:00Z");
        }
        Message.Builder builder = parent.newBuilderForField(field);
        merge(value, builder);
        return builder.build();
    }

    private static Object convertText(Value value, FieldDescriptor field, Message.Builder parent, String expected) {
        String text = value.text();
        if (!NUMBER_OR_TIME.matcher(text).matches()) {
            throw value.fault(quote(text) + " is not " + expected);
        }
        String json = field.isRepeated() ? "[\"" + text + "\"]" : "\"" + text + "\"";
        Message.Builder scratch = parent.getDefaultInstanceForType().newBuilderForType();
        try {
            JsonFormat.parser().merge("{\"" + field.getName() + "\":" + json + "}", scratch);
        } catch (InvalidProtocolBufferException e) {
            throw value.fault(quote(text) + " is not " + expected);
        }
        return field.isRepeated() ? scratch.getRepeatedField(field, 0) : scratch.getField(field);
    }
}
