package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.events.SharedMutation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Replicas of the control plane's API. Any of them may publish a change, so changes come late, twice and out of order. */
final class Producers {
    final List<Clock.Node> nodes;
    final List<ActorSource> sources = new ArrayList<>();

    /** Empty in the histories that share nothing. */
    final List<SharedSource> sharing = new ArrayList<>();

    private final Cluster cluster;
    private final Dice dice;

    Producers(Cluster cluster) {
        this.cluster = cluster;
        dice = cluster.dice;
        nodes = Stream.generate(cluster.clock::newNode).limit(3).toList();
        boolean shares = dice.oneIn(2);
        // One name starts with the other, so that their Actors are neighbours in a store.
        List<String> atespaces = shares && dice.oneIn(3) ? List.of("space", "space2") : List.of("space");
        if (shares) {
            atespaces.forEach(atespace -> sharing.add(new SharedSource(atespace, dice, cluster.clock)));
        }
        // A fan-out of several slices takes more Actors.
        for (int i = dice.between(2, shares && dice.oneIn(3) ? 8 : 4); i > 0; i--) {
            sources.add(new ActorSource(new ActorName(dice.pick(atespaces), "a" + i), dice, cluster.clock));
        }
    }

    void start() {
        sources.forEach(this::change);
        cluster.repeat(dice.between(200, 1_200), () -> change(dice.pick(sources)));
        if (!sharing.isEmpty()) {
            cluster.repeat(dice.between(1_000, 5_000), this::changeShared);
        }
    }

    /** An Actor that might send traffic: usually the latest of its name, and sometimes an earlier one. */
    ActorIdentity anyActor() {
        ActorSource source = dice.pick(sources);
        return dice.oneIn(5) ? dice.pick(source.namesakes) : source.latest();
    }

    ActorIdentity latestNamesake(ActorIdentity actor) {
        return sources.stream()
                .filter(source -> source.name.equals(actor.name()))
                .findAny()
                .orElseThrow()
                .latest();
    }

    void change(ActorSource source) {
        LogRecord record = source.next();
        publish(() -> cluster.log.append(source.partition, record));
    }

    void changeShared() {
        if (!sharing.isEmpty()) {
            SharedSource source = dice.pick(sharing);
            SharedMutation mutation = source.next();
            publish(() -> cluster.log.appendShared(source.atespace, mutation));
        }
    }

    private void publish(Runnable append) {
        do {
            long delayMillis = dice.oneIn(4) ? dice.below(3_000) : dice.latencyMillis();
            dice.pick(nodes).at(cluster.inTurmoil(delayMillis), append);
        } while (dice.oneIn(4));
    }
}
