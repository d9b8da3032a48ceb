package io.sluice.api.name;

import static io.sluice.api.InvalidInputException.quote;

import io.sluice.api.InvalidInputException;

/** One Actor and none of its namesakes. Its text, {@code <atespace>/<name>/<uid>}, names its policy resource. */
public record ActorIdentity(ActorName name, Uid uid) {
    public static ActorIdentity parse(String text) {
        int slash = text.lastIndexOf('/');
        if (slash == text.indexOf('/')) {
            throw new InvalidInputException("actor", quote(text) + " must be written <atespace>/<name>/<uid>");
        }
        return new ActorIdentity(ActorName.parse(text.substring(0, slash)), new Uid(text.substring(slash + 1)));
    }

    @Override
    public String toString() {
        return name + "/" + uid;
    }
}
