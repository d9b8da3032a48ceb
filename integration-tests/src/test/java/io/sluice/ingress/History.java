package io.sluice.ingress;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.sluice.api.name.ActorName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** What callers, Actors and the control plane each saw, and the promises that relate them. Safe for any thread. */
final class History {
    /** The status of a request whose connection failed before a whole answer came. */
    static final int NO_ANSWER = 0;

    /** A stretch of the history's own logical time. */
    record Span(long start, long end) {
        boolean overlaps(Span other) {
            return start < other.end && other.start < end;
        }
    }

    record Request(long number, String method, ActorName actor) {}

    record Answer(Request request, Span span, int status, String head, String body) {}

    private record Arrival(long number, ActorName at) {}

    private record Cut(ActorName actor, Span span) {}

    private final AtomicLong clock = new AtomicLong();
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final Queue<Cut> cuts = new ConcurrentLinkedQueue<>();

    /** A number that is unique, and greater than any given out before. */
    long tick() {
        return clock.incrementAndGet();
    }

    /** What an Actor answers, so that a response which went to the wrong caller shows. */
    static String receipt(ActorName actor, long number) {
        return actor + " got " + number;
    }

    void answered(Answer answer) {
        answers.add(answer);
    }

    void arrived(long number, ActorName at) {
        arrivals.add(new Arrival(number, at));
    }

    void cut(ActorName actor, Span span) {
        cuts.add(new Cut(actor, span));
    }

    int requests() {
        return answers.size();
    }

    /** One line for each broken promise. */
    List<String> violations() {
        Map<Long, List<ActorName>> reached =
                arrivals.stream().collect(groupingBy(Arrival::number, mapping(Arrival::at, toList())));
        return answers.stream()
                .flatMap(answer -> faults(
                                answer, reached.getOrDefault(answer.request().number(), List.of()))
                        .stream()
                        .map(fault -> fault + ": " + answer + ", cuts "
                                + cutsOf(answer.request().actor())))
                .toList();
    }

    private List<String> faults(Answer answer, List<ActorName> reached) {
        Request request = answer.request();
        boolean post = request.method().equals("POST");
        List<String> faults = new ArrayList<>();
        if (answer.status() == 421 || answer.head().toLowerCase(Locale.ROOT).contains("x-ate-assignment-stale")) {
            faults.add("staleness showed");
        } else if (answer.status() == 200) {
            if (!answer.body().equals(receipt(request.actor(), request.number()))) {
                faults.add("another request's answer");
            }
        } else if (!post) {
            faults.add("a GET failed");
        } else if (answer.status() != 502) {
            faults.add("a POST failed with other than 502");
        } else if (cutsOf(request.actor()).stream().noneMatch(answer.span()::overlaps)) {
            faults.add("a POST failed with no cut under way");
        }
        if (!reached.stream().allMatch(request.actor()::equals)) {
            faults.add("reached the wrong Actor");
        }
        if (post && reached.size() > 1) {
            faults.add("a POST arrived twice");
        }
        return faults;
    }

    private List<Span> cutsOf(ActorName actor) {
        return cuts.stream()
                .filter(cut -> cut.actor().equals(actor))
                .map(Cut::span)
                .toList();
    }
}
