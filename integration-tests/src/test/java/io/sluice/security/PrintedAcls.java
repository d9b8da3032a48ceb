package io.sluice.security;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Reads the {@code kafka-acls.sh} commands in the output of {@code sluice topics --print}. */
final class PrintedAcls {
    private PrintedAcls() {}

    static List<AclBinding> in(String script) {
        List<AclBinding> acls = new ArrayList<>();
        script.replace("\\\n", "")
                .lines()
                .filter(line -> line.startsWith("kafka-acls.sh"))
                .forEach(line -> add(Splitter.on(' ').omitEmptyStrings().splitToList(line), acls));
        return acls;
    }

    private static void add(List<String> words, List<AclBinding> acls) {
        int principal = words.indexOf("--allow-principal") + 1;
        ResourcePattern resource = new ResourcePattern(
                ResourceType.fromString(words.get(principal + 1).substring(2).replace('-', '_')),
                words.get(principal + 2),
                PatternType.fromString(Ascii.toUpperCase(words.get(words.indexOf("--resource-pattern-type") + 1))));
        for (int i = 0; i < words.size(); i++) {
            if (words.get(i).equals("--operation")) {
                AclOperation operation = AclOperation.fromString(
                        CaseFormat.UPPER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, words.get(i + 1)));
                acls.add(new AclBinding(
                        resource,
                        new AccessControlEntry(words.get(principal), "*", operation, AclPermissionType.ALLOW)));
            }
        }
    }
}
