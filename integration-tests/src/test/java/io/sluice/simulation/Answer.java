package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;

/**
 * An edge's word on one Actor, as the network saw it.
 *
 * @param position where the edge's store really stood, whatever the response claimed
 * @param seenBefore the highest position in that partition that the gateway had already been shown
 */
record Answer(ActorIdentity actor, Link link, long position, long seenBefore) {}
