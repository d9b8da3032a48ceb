package io.sluice.ingress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.sluice.api.name.ActorName;
import io.sluice.ingress.History.Answer;
import io.sluice.ingress.History.Request;
import io.sluice.ingress.History.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each promise is shown a history that breaks it, so that a load which passes means something. */
class HistoryTest {
    private static final ActorName ACTOR = ActorName.parse("shop/agent");
    private static final ActorName NEIGHBOUR = ActorName.parse("shop/other");
    private static final Span IN_FLIGHT = new Span(10, 20);

    private final History history = new History();

    @Test
    void aRepeatedGetAndAPostCutInFlightAreAllowed() {
        answer(1, "GET", 200, "");
        history.arrived(1, ACTOR);
        history.arrived(1, ACTOR);
        answer(2, "POST", 502, "");
        history.arrived(2, ACTOR);
        history.cut(ACTOR, new Span(19, 25));

        assertThat(history.violations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "GET, 421, '', staleness showed",
        "POST, 200, X-Ate-Assignment-Stale: true, staleness showed",
        "GET, 502, '', a GET failed",
        "POST, 503, '', a POST failed with other than 502",
        "POST, 0, '', a POST failed with other than 502"
    })
    void aCutExcusesNothingElse(String method, int status, String head, String fault) {
        answer(1, method, status, head);
        history.cut(ACTOR, IN_FLIGHT);

        assertFound(fault);
    }

    @Test
    void aPostIsNotExcusedByAnEarlierCutALaterOneOrAnotherActors() {
        answer(1, "POST", 502, "");
        history.cut(ACTOR, new Span(5, 9));
        history.cut(ACTOR, new Span(21, 25));
        history.cut(NEIGHBOUR, IN_FLIGHT);

        assertFound("a POST failed with no cut under way");
    }

    @Test
    void aPostThatArrivesTwiceIsFound() {
        answer(1, "POST", 200, "");
        history.arrived(1, ACTOR);
        history.arrived(1, ACTOR);

        assertFound("a POST arrived twice");
    }

    @Test
    void aRequestAtTheWrongActorIsFound() {
        answer(1, "GET", 200, "");
        history.arrived(1, NEIGHBOUR);

        assertFound("reached the wrong Actor");
    }

    @Test
    void anAnswerToAnotherRequestIsFound() {
        history.answered(new Answer(new Request(1, "GET", ACTOR), IN_FLIGHT, 200, "", History.receipt(ACTOR, 2)));

        assertFound("another request's answer");
    }

    private void answer(long number, String method, int status, String head) {
        history.answered(new Answer(
                new Request(number, method, ACTOR), IN_FLIGHT, status, head, History.receipt(ACTOR, number)));
    }

    private void assertFound(String fault) {
        assertThat(history.violations()).singleElement(STRING).startsWith(fault);
    }
}
