// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.scope.RetentionOrigin;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OriginMapperTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    OWN_HINT        | FRAGMENT
                    INHERITED       | FRAGMENT
                    SHARED          | FRAGMENT
                    UNDECIDED       | FRAGMENT
                    KEYED_HINT      | KEYED_HINT
                    UNNAMED_INPUT   | UNNAMED_INPUT
                    KEYED_JOIN      | KEYED_JOIN
                    REFRESHING_JOIN | REFRESHING_JOIN
                    MATCHING_JOIN   | MATCHING_JOIN
                    LAGGING_JOIN    | LAGGING_JOIN
                    """)
    void mapsOriginOfInput(RetentionOrigin origin, State.Origin expected) {
        assertThat(OriginMapper.toStateOrigin(origin)).isEqualTo(expected);
    }

    @Test
    void mapsOriginOfFragment() {
        assertThat(OriginMapper.toFragmentOrigin(null, false)).isEqualTo(Fragment.Origin.DEFAULT);
        assertThat(OriginMapper.toFragmentOrigin(null, true))
                .isEqualTo(Fragment.Origin.JOB_SETTING);
        assertThat(OriginMapper.toFragmentOrigin(Scope.createForTableApi(Retention.NEVER), true))
                .isEqualTo(Fragment.Origin.TABLE_API);
        assertThat(
                        OriginMapper.toFragmentOrigin(
                                Scope.createForStatement(
                                        Retention.NEVER, SourcePosition.of(1, 1), ""),
                                true))
                .isEqualTo(Fragment.Origin.HINT);
    }
}
