package io.sluice.cli.input;

import static io.sluice.api.InvalidInputException.quote;

import io.sluice.api.InvalidInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** A value in a document. It knows where it is, so that a fault can name the file, the line and the field. */
record Value(Source source, FieldPath path, Node node) {
    boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    /** Whether nothing at all was written, not even {@code null}. */
    boolean isBlank() {
        return isNull()
                && node instanceof ScalarNode scalar
                && scalar.getValue().isEmpty();
    }

    /** The text as it was written, so that a name such as {@code 007} or {@code true} stays what it is. */
    String text() {
        if (isNull() || !(node instanceof ScalarNode scalar)) {
            throw expected("a single value");
        }
        if (!node.getTag().getValue().startsWith(Tag.PREFIX) && !node.getTag().equals(Tag.ENV_TAG)) {
            throw fault("has the tag " + quote(node.getTag().getValue()) + ", which Sluice does not evaluate");
        }
        return scalar.getValue();
    }

    /** The result of {@code parser} on the text. A fault that it finds is reported here. */
    <T> T parse(Function<String, T> parser) {
        String text = text();
        try {
            return parser.apply(text);
        } catch (InvalidInputException e) {
            throw fault(e.reason());
        }
    }

    List<Value> items() {
        if (!(node instanceof SequenceNode sequence)) {
            throw expected("a list, written [...]");
        }
        List<Value> items = new ArrayList<>(sequence.getValue().size());
        for (Node item : sequence.getValue()) {
            items.add(new Value(source, path.item(items.size()), item));
        }
        return items;
    }

    Map<String, Value> fields() {
        if (!(node instanceof MappingNode mapping)) {
            throw expected("a mapping, written {...}");
        }
        Map<String, Value> fields = new LinkedHashMap<>();
        for (NodeTuple field : mapping.getValue()) {
            // GuardedParser has refused repeated keys and keys that are not scalars.
            String key = ((ScalarNode) field.getKeyNode()).getValue();
            fields.put(key, new Value(source, path.field(key), field.getValueNode()));
        }
        return fields;
    }

    String place() {
        return node.getStartMark().map(mark -> source.at(mark.getLine() + 1)).orElseGet(source::toString);
    }

    InvalidInputException fault(String reason) {
        return path.fault(place(), reason);
    }

    InvalidInputException unknownField(List<String> known) {
        return fault("is not a known field; "
                + (known.isEmpty() ? "there are none here" : "expected one of " + String.join(", ", known)));
    }

    private InvalidInputException expected(String shape) {
        String found;
        if (node instanceof ScalarNode) {
            found = isNull() ? "empty" : "a single value";
        } else {
            found = node instanceof SequenceNode ? "a list" : "a mapping";
        }
        return fault("must be " + shape + ", and is " + found);
    }
}
