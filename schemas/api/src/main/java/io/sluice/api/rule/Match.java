package io.sluice.api.rule;

import io.sluice.proto.substrate.CredentialHeader;
import java.util.List;

/**
 * The rule that decides a request.
 *
 * @param rule its index in the policy
 * @param effects the headers that it replaces; no other rule's effects apply
 */
public record Match(int rule, RuleKind kind, List<CredentialHeader> effects) {
    public Match {
        effects = List.copyOf(effects);
    }
}
