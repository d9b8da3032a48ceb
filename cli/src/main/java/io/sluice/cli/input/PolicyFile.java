package io.sluice.cli.input;

import static io.sluice.api.InvalidInputException.quote;

import io.sluice.api.InvalidInputException;
import io.sluice.api.Limits;
import io.sluice.api.rule.Rules;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import java.util.ArrayList;
import java.util.List;

/** Reads one policy document in Substrate's own format, as YAML or JSON. */
public final class PolicyFile {
    private PolicyFile() {}

    /** The valid rules, with default ports filled in, of the document that is to be {@code name} in an atespace. */
    public static List<EgressRule> read(Source source, String atespace, String name) {
        List<Value> documents = new ArrayList<>();
        Documents.forEach(source, source.readText(Documents.MAX_SIZE), Documents.MAX_SIZE, document -> {
            if (!documents.isEmpty()) {
                throw document.fault("starts a second document, and a policy file holds one; see sluice apply");
            }
            documents.add(document);
        });
        if (documents.isEmpty()) {
            throw source.fault("is empty; for a policy that allows nothing, write rules: []");
        }
        return rules(documents.getFirst(), atespace, name);
    }

    static List<EgressRule> rules(Value document, String atespace, String name) {
        EgressPolicy.Builder policy = EgressPolicy.newBuilder();
        Messages.merge(document, policy);
        try {
            requireAgreement(
                    "metadata.atespace", policy.getMetadata().getAtespace(), "the document to set is in", atespace);
            requireAgreement("metadata.name", policy.getMetadata().getName(), "the document to set is", name);
            Rules.validate(policy.getRulesList());
            List<EgressRule> rules = Rules.withDefaults(policy.getRulesList());
            requireFit(rules);
            return rules;
        } catch (InvalidInputException e) {
            throw Messages.locate(e, document);
        }
    }

    private static void requireAgreement(String field, String written, String subject, String wanted) {
        if (!written.isEmpty() && !written.equals(wanted)) {
            throw new InvalidInputException(field, "is " + quote(written) + ", but " + subject + " " + quote(wanted));
        }
    }

    private static void requireFit(List<EgressRule> rules) {
        int bytes = rules.stream().mapToInt(EgressRule::getSerializedSize).sum();
        if (bytes > Limits.MAX_DOCUMENT_BYTES) {
            throw new InvalidInputException(
                    "rules", "take " + bytes + " bytes when encoded, and the limit is " + Limits.MAX_DOCUMENT_BYTES);
        }
    }
}
