package io.sluice.api.rule;

import com.google.protobuf.Message;
import io.sluice.proto.substrate.CredentialHeader;
import io.sluice.proto.substrate.HttpRuleEffects;

/**
 * Finds fields that a later version of Substrate added. Such a field may narrow its rule, so ignoring it could grant
 * more than the author meant.
 */
final class UnknownFields {
    private UnknownFields() {}

    /** Looks at {@code message} alone, not at the messages inside it. */
    static boolean in(Message message) {
        return !message.getUnknownFields().isEmpty();
    }

    /** Spelt out, because protobuf's reflection would cost more than the rest of compiling a policy. */
    static boolean anywhereIn(RuleBody body) {
        if (body.hasUnknownFields() || in(body.ports()) || in(body.ports().getAll())) {
            return true;
        }
        for (CredentialHeader header : body.headers()) {
            if (in(header) || in(header.getActorJwt())) {
                return true;
            }
        }
        HttpRuleEffects effects = body.effects();
        return effects != null && in(effects);
    }
}
