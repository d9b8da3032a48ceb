package io.sluice.events;

/**
 * The worker that hosts an Actor.
 *
 * @param address its IP address or host name, with or without a port
 * @param spiffeId the identity that it presents; empty if unknown
 */
public record Worker(String address, String spiffeId) {}
