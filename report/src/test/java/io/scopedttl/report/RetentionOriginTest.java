// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionOriginTest {
    private final JobBuilder job = new JobBuilder();
    private final OperatorBuilder aggregate = job.addAggregate(job.addSource("t"));

    @Test
    void distinguishesDefaultFromJobSetting() {
        assertThat(describeAggregate()).isEqualTo("table.exec.state.ttl, not set");
        job.withJobTtl("1h");
        assertThat(describeAggregate()).isEqualTo("table.exec.state.ttl");
    }

    @ParameterizedTest
    @CsvSource({
        "OWN, ''",
        "INHERITED, 'inherited from '",
        "SHARED, 'shared; the longest is from '",
        "UNDECIDED, 'undecided; the longest is from '"
    })
    void describesAssignmentToHint(Operator.AssignmentReason reason, String prefix) {
        aggregate.withHint("1h").withAssignmentReason(reason);
        assertThat(describeAggregate()).isEqualTo(prefix + "hint at job.sql:2:8");
    }

    @ParameterizedTest
    @CsvSource({
        "KEYED_HINT, Flink's keyed hint",
        "UNNAMED_INPUT, not named in Flink's keyed hint",
        "IGNORED, Flink ignores the 1h of hint at job.sql:2:8"
    })
    void prefersOriginOfState(State.Origin origin, String expected) {
        aggregate.withHint("1h").withOrigin(0, origin, "never");
        assertThat(describeAggregate()).isEqualTo(expected);
    }

    @Test
    void namesExtendingJoin() {
        job.addJoin(aggregate, aggregate);
        aggregate.withHint("1h").withExtension(2, State.Origin.KEYED_JOIN, "2h");
        assertThat(describeAggregate())
                .isEqualTo("lengthened from 1h, as Join(k) keeps its rows by a keyed hint");
        aggregate.withExtension(2, State.Origin.REFRESHING_JOIN, "36500d");
        assertThat(describeAggregate()).endsWith("renews its rows on read; stands for never");
    }

    @Test
    void describesFragmentsWithoutLineNumber() {
        SourcePosition view = SourcePosition.UNKNOWN.withView("v");
        assertThat(
                        RetentionOrigin.describeFragment(
                                new Fragment(0, Retention.NEVER, Fragment.Origin.HINT, view, true)))
                .isEqualTo("hint in view v");
        assertThat(
                        RetentionOrigin.describeFragment(
                                new Fragment(
                                        0, Retention.NEVER, Fragment.Origin.TABLE_API, view, true)))
                .isEqualTo("Table API");
    }

    private String describeAggregate() {
        Job built = job.buildJob();
        Operator operator = built.getOperators().get(1);
        return RetentionOrigin.of(built, operator, operator.getStates().getFirst()).describeState();
    }
}
