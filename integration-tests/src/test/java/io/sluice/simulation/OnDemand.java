package io.sluice.simulation;

import java.util.HashSet;
import java.util.Set;

/** A gateway holds only Actors whose traffic it saw, and asks about one again only after a miss or on a new stream. */
final class OnDemand implements Observer {
    private record AtGateway(Gateway gateway, String name) {}

    private record OnStream(Link link, String name) {}

    private final Set<AtGateway> seen = new HashSet<>();
    private final Set<AtGateway> missed = new HashSet<>();
    private final Set<OnStream> subscribed = new HashSet<>();

    @Override
    public void missed(Tunnel tunnel) {
        AtGateway key = new AtGateway(tunnel.gateway, tunnel.actor.toString());
        seen.add(key);
        missed.add(key);
        for (Tunnel other : tunnel.gateway.open) {
            if (other.actor.equals(tunnel.actor)) {
                throw new Violation(this, tunnel + " had to wait, though a tunnel of that Actor is open");
            }
        }
    }

    @Override
    public void subscribed(Link link, String name) {
        AtGateway key = new AtGateway(link.gateway, name);
        if (!seen.contains(key)) {
            throw new Violation(this, link.gateway + " subscribed to " + name + " without a request that needed it");
        }
        if (!subscribed.add(new OnStream(link, name)) && !missed.remove(key)) {
            throw new Violation(this, link + " asked for " + name + " again without a miss");
        }
    }

    @Override
    public void answered(Gateway gateway, Answer answer) {
        if (!subscribed.contains(new OnStream(answer.link(), answer.actor().toString()))) {
            throw new Violation(this, answer.link() + " was sent " + answer.actor() + " unasked");
        }
    }
}
