// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Fails on a Flink version that reads the retention in a class that the plug-in does not handle.
 */
class KnownOperatorsTest {
    /** Classes that only forward the retention option to exec nodes. */
    private static final Set<String> HELPER_CLASSES =
            Set.of("ExecNodeConfig", "StateMetadata", "TableConfigUtils", "WindowEmitStrategy");

    @Test
    void recognizesEveryClassThatReadsRetention() throws Exception {
        Set<String> known = new HashSet<>(HELPER_CLASSES);
        known.addAll(RetentionReaders.WINDOW_AGGREGATES);
        Arrays.stream(OperatorKind.values())
                .filter(kind -> kind.getTtlLocation() != OperatorKind.TtlLocation.NONE)
                .filter(kind -> kind != OperatorKind.RETRACTION)
                .forEach(kind -> known.addAll(kind.getNodeNames()));

        assertThat(RetentionReaders.findClassNames()).containsExactlyInAnyOrderElementsOf(known);
    }
}
