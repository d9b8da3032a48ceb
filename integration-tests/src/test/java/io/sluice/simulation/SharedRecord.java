package io.sluice.simulation;

import io.sluice.events.SharedMutation;

/**
 * One record of the log of shared documents.
 *
 * @param mutation null if the value cannot be decoded
 */
record SharedRecord(String atespace, SharedMutation mutation, int offset, long logMillis) {}
