package io.sluice.topics;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.api.Test;

class TopicPlanTest {
    private static final Topics TOPICS = new Topics("blue");

    @Test
    void thePlanNamesEveryTopicAndAcl() {
        String plan = TopicPlan.describe(TOPICS, 12, null).replace(" \\\n ", "");

        assertThat(plan)
                .contains(
                        "--topic blue.actor-mutations --partitions 12 --replication-factor 3",
                        "--topic blue.policy-mutations --partitions 1 ",
                        "--topic blue.effective --partitions 12 --replication-factor 3 --config cleanup.policy=compact ",
                        "--topic blue.rejected --partitions 12 ",
                        "--topic blue.epochs --partitions 1 ",
                        "--topic blue.resolver-actors-changelog --partitions 12 ",
                        "User:blue-edge --topic blue.effective --resource-pattern-type prefixed"
                                + " --operation Read --operation DescribeConfigs\n",
                        "--transactional-id blue.publisher- --resource-pattern-type prefixed --operation Write\n");
    }

    @Test
    void theInSyncMinimumLeavesRoomForOneBrokerToRestart() {
        assertThat(TopicPlan.describe(TOPICS, 1, (short) 3)).contains("min.insync.replicas=2");
        assertThat(TopicPlan.describe(TOPICS, 1, (short) 2)).doesNotContain("min.insync.replicas=2");
    }

    @Test
    void noRoleReachesOutsideItsPrefixAndOnlyResolversAndRebuildsWriteWhatIsInForce() {
        for (Role role : Role.values()) {
            assertThat(role.acls(TOPICS, "User:x"))
                    .allMatch(acl -> acl.pattern().name().startsWith("blue."));
            boolean writesEffective = role.acls(TOPICS, "User:x").stream()
                    .anyMatch(acl -> acl.pattern().name().equals(TOPICS.effective())
                            && acl.entry().operation() == AclOperation.WRITE);
            assertThat(writesEffective).isEqualTo(role == Role.RESOLVER || role == Role.OPERATOR);
        }
    }
}
