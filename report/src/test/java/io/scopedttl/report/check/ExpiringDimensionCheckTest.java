// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.OperatorBuilder;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiringDimensionCheckTest extends PlanCheckFixture {
    ExpiringDimensionCheckTest() {
        super(new ExpiringDimensionCheck());
    }

    private final OperatorBuilder facts = job.addSource("facts");
    private final OperatorBuilder dimension = job.addChangelogSource("dim");

    @Test
    void requiresNeverForNamedDimension() {
        job.addJoin(facts, dimension)
                .withHint("1h")
                .withTraits(1, State.Trait.ONE_ROW_PER_KEY)
                .withAlias(1, "d");
        assertFinding(
                3,
                "forgets a row of dim 1h after its last change",
                "require never for d on line 3");
    }

    @Test
    void requiresRefreshOnReadForUnnamedDimension() {
        job.addJoin(facts, job.addJoin(dimension, job.addSource("u")))
                .withHint("1h")
                .withTraits(1, State.Trait.FINITE);
        assertFinding(
                5,
                "forgets a row of its input 2, 1h after",
                "require 1h REFRESH_ON_READ on line 5");
    }

    @ParameterizedTest
    @CsvSource({"never", "1h REFRESH_ON_READ"})
    void ignoresDimensionThatDoesNotExpireWhileJoined(String retention) {
        job.addJoin(facts, dimension)
                .withHint(retention)
                .withTraits(1, State.Trait.ONE_ROW_PER_KEY);
        assertNoFinding();
    }

    @ParameterizedTest
    @CsvSource({"ONE_ROW_PER_KEY", "FINITE"})
    void ignoresJoinOfTwoDimensions(State.Trait trait) {
        job.addJoin(facts, dimension).withHint("1h").withTraits(0, trait).withTraits(1, trait);
        assertNoFinding();
    }

    @Test
    void reportsTemporalJoinOnlyIfItExpires() {
        var join = job.addOperator("TemporalJoin", OperatorCategory.LOOKUP, facts, dimension);
        assertNoFinding();
        join.withHint("1h");
        assertThat(runCheck())
                .singleElement()
                .asString()
                .contains(
                        "forgets the current row of dim once its key has been quiet on both sides for 1h");
    }
}
