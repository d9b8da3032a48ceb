package io.sluice.cli.input;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.proto.substrate.EgressRule;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a person wants to be true of one Actor, with no versions or times. What it does not mention stays as it is.
 *
 * @param place where in a file it was written; empty if it came from the command line
 * @param worker the address of the worker that runs the Actor
 * @param put the rules of each document to set, valid and with default ports filled in
 * @param delete the documents to delete
 */
public record Intent(
        String place,
        ActorName actor,
        Presence presence,
        @Nullable Uid uid,
        @Nullable ActorState state,
        @Nullable String worker,
        Map<String, List<EgressRule>> put,
        Set<String> delete) {

    /** Whether what the intent names has to exist already. */
    public enum Presence {
        MUST_BE_NEW,
        MUST_EXIST,
        EITHER
    }

    public Intent {
        put = ImmutableMap.copyOf(put);
        delete = ImmutableSet.copyOf(delete);
    }

    public static Intent create(ActorName actor, @Nullable Uid uid) {
        return new Intent("", actor, Presence.MUST_BE_NEW, uid, null, null, Map.of(), Set.of());
    }

    public static Intent enter(ActorName actor, ActorState state, @Nullable String worker) {
        return new Intent("", actor, Presence.MUST_EXIST, null, state, worker, Map.of(), Set.of());
    }

    public static Intent setDocument(ActorName actor, String name, List<EgressRule> rules) {
        return new Intent("", actor, Presence.MUST_EXIST, null, null, null, Map.of(name, rules), Set.of());
    }

    public static Intent deleteDocument(ActorName actor, String name) {
        return new Intent("", actor, Presence.MUST_EXIST, null, null, null, Map.of(), Set.of(name));
    }
}
