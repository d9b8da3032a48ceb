package io.sluice.cli.input;

import io.sluice.api.InvalidInputException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.parser.Parser;

/**
 * Stops a document that is too deep, that is too large once its aliases are expanded, or that repeats a key, before a
 * tree is built from it. The library limits neither depth nor expansion, and its merging drops repeated keys.
 */
final class GuardedParser implements Parser {
    static final String NOT_AN_ALIAS = "starts with *, but is no alias of an earlier value; put a wildcard in quotes";

    /** Twice what the deepest valid document needs. */
    private static final int MAX_DEPTH = 20;

    private final Parser parser;
    private final Source source;
    private final int maxFileSize;
    private final Deque<OpenCollection> open = new ArrayDeque<>();
    private final Map<Anchor, Long> anchoredSizes = new HashMap<>();
    private long size;
    private long sizeBeforeDocument;

    GuardedParser(Parser parser, Source source, int maxFileSize) {
        this.parser = parser;
        this.source = source;
        this.maxFileSize = maxFileSize;
    }

    @Override
    public boolean checkEvent(Event.ID id) {
        return parser.checkEvent(id);
    }

    @Override
    public Event peekEvent() {
        return parser.peekEvent();
    }

    @Override
    public boolean hasNext() {
        return parser.hasNext();
    }

    @Override
    public Event next() {
        Event event = parser.next();
        switch (event) {
            case DocumentStartEvent _ -> {
                sizeBeforeDocument = size;
                anchoredSizes.clear();
            }
            case CollectionEndEvent _ -> {
                OpenCollection closed = open.pop();
                finish(closed.start.getAnchor(), size - closed.sizeBefore);
            }
            case NodeEvent node -> begin(node);
            default -> {}
        }
        return event;
    }

    /** A fault in the value that is being read. */
    InvalidInputException fault(Optional<Mark> mark, String reason) {
        return path().fault(mark.map(at -> source.at(at.getLine() + 1)).orElseGet(source::toString), reason);
    }

    private void begin(NodeEvent event) {
        OpenCollection parent = open.peek();
        if (parent != null && parent.expectsKey()) {
            if (!(event instanceof ScalarEvent key)) {
                throw fault(event.getStartMark(), "has a key that is not plain text");
            }
            parent.key = key.getValue();
            if (!parent.keys.add(key.getValue())) {
                throw fault(event.getStartMark(), "is given twice");
            }
        } else if (parent != null && "<<".equals(parent.key) && event instanceof ScalarEvent) {
            throw fault(event.getStartMark(), "must be a mapping to merge, or an alias of one");
        }
        if (event instanceof CollectionStartEvent start) {
            if (open.size() == MAX_DEPTH) {
                throw fault(event.getStartMark(), "is nested more than " + MAX_DEPTH + " deep");
            }
            start.getAnchor().ifPresent(anchoredSizes::remove);
            open.push(new OpenCollection(start, path(), size));
            grow(event, 1);
        } else if (event instanceof ScalarEvent scalar) {
            long length = scalar.getValue().length() + 1L;
            grow(event, length);
            finish(scalar.getAnchor(), length);
        } else if (event instanceof AliasEvent alias) {
            Long length = anchoredSizes.get(alias.getAlias());
            if (length == null) {
                throw fault(event.getStartMark(), NOT_AN_ALIAS);
            }
            grow(event, length);
            finish(Optional.empty(), length);
        }
    }

    private void grow(Event event, long length) {
        size += length;
        if (size - sizeBeforeDocument > Documents.MAX_SIZE) {
            throw tooLarge(event, "document", Documents.MAX_SIZE);
        }
        if (size > maxFileSize) {
            throw tooLarge(event, "file", maxFileSize);
        }
    }

    private InvalidInputException tooLarge(Event event, String what, int limit) {
        return fault(
                event.getStartMark(),
                "takes the " + what + ", with its aliases expanded, over the limit of " + limit / Source.MIB + " MiB");
    }

    private void finish(Optional<Anchor> anchor, long length) {
        anchor.ifPresent(name -> anchoredSizes.put(name, length));
        OpenCollection parent = open.peek();
        if (parent != null) {
            parent.children++;
            if (parent.expectsKey()) {
                parent.key = null;
            }
        }
    }

    private FieldPath path() {
        OpenCollection parent = open.peek();
        return parent == null ? FieldPath.ROOT : parent.childPath();
    }

    private static final class OpenCollection {
        final CollectionStartEvent start;
        final FieldPath path;
        final long sizeBefore;
        final Set<String> keys = new HashSet<>();
        int children;

        @Nullable
        String key;

        OpenCollection(CollectionStartEvent start, FieldPath path, long sizeBefore) {
            this.start = start;
            this.path = path;
            this.sizeBefore = sizeBefore;
        }

        boolean expectsKey() {
            return start instanceof MappingStartEvent && children % 2 == 0;
        }

        FieldPath childPath() {
            if (start instanceof MappingStartEvent) {
                return key == null ? path : path.field(key);
            }
            return path.item(children);
        }
    }
}
