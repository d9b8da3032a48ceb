package io.sluice.cli.client;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.cli.input.Intent;
import io.sluice.cli.input.Intent.Presence;
import io.sluice.events.ActorState;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DescribeActorResponse;

/**
 * A live Actor belongs to the source that last changed it, for as long as that source is declared. A change from here
 * would take up the source's next version, and differ from its database with nobody there knowing.
 */
public final class Ownership {
    private Ownership() {}

    public static boolean isOwned(DescribeActorResponse present) {
        ActorDescription actor = present.getActor();
        return !Directory.isDeleted(actor) && present.getDeclaredSourcesList().contains(actor.getSource());
    }

    /** Refuses an intent for an Actor that is owned, and says how to carry it out at the source. */
    static void requireUnowned(Intent intent, DescribeActorResponse present) {
        if (isOwned(present)) {
            ActorName name = intent.actor();
            throw new InvalidInputException(
                    "",
                    ("Actor %s belongs to the source %s, so change it there: in Substrate, with `%s`."
                                    + " In an emergency, `sluice block %s` cuts its egress")
                            .formatted(
                                    name, present.getActor().getSource(), command(intent, present.getActor()), name));
        }
    }

    /** An entry of an apply file may take several commands, and gets the first. */
    private static String command(Intent intent, ActorDescription present) {
        String target = intent.actor().name() + " -a " + intent.actor().atespace();
        ActorState state = intent.state();
        if (state == ActorState.DELETED) {
            return "kubectl ate delete actor " + target;
        }
        if (!intent.put().isEmpty()) {
            boolean exists = present.getDocumentsList().stream().anyMatch(document -> !document.getDeleted());
            return "kubectl ate " + (exists ? "update" : "create") + " egress-policy " + target + " -f FILE";
        }
        if (!intent.delete().isEmpty()) {
            return "kubectl ate delete egress-policy " + target;
        }
        if (state != null) {
            return "kubectl ate " + (state.isRunning() ? "resume" : "suspend") + " actor " + target;
        }
        return "kubectl ate " + (intent.presence() == Presence.MUST_BE_NEW ? "create" : "get") + " actor " + target;
    }
}
