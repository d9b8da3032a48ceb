package io.sluice.api.xds;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.primitives.Longs;
import io.sluice.api.InvalidInputException;

/**
 * The nonce of an edge's response, written {@code <response>/<subscribes seen>}. A plain xDS client only echoes it.
 *
 * <p>xDS does not say which request a response answers. A client that drops a name and asks for it again needs to know,
 * because a push from before the drop is no sign that the edge is watching the name.
 *
 * @param response the response's number on its stream
 * @param subscribesSeen how many requests of the response's type that subscribe to a name the edge had applied
 */
public record Nonce(long response, long subscribesSeen) {
    public static Nonce parse(String text) {
        int slash = text.indexOf('/');
        Long response = slash < 0 ? null : Longs.tryParse(text.substring(0, slash));
        Long subscribesSeen = Longs.tryParse(text.substring(slash + 1));
        if (response == null || subscribesSeen == null) {
            throw new InvalidInputException("nonce", quote(text) + " must be written <response>/<subscribes seen>");
        }
        return new Nonce(response, subscribesSeen);
    }

    @Override
    public String toString() {
        return response + "/" + subscribesSeen;
    }
}
