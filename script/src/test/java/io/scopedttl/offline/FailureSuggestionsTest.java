// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.table.api.SqlParserException;
import org.junit.jupiter.api.Test;

class FailureSuggestionsTest {

    @Test
    void suggestsJarForMissingClass() {
        Throwable failure = new RuntimeException(new ClassNotFoundException("F"));
        assertThat(FailureSuggestions.getSuggestion(failure, false, false)).contains("--jar");
    }

    @Test
    void mentionsDialectOnlyIfNonDefault() {
        Throwable failure = new SqlParserException("Syntax error");
        assertThat(FailureSuggestions.getSuggestion(failure, true, false)).contains("dialect");
        assertThat(FailureSuggestions.getSuggestion(failure, false, false)).isEmpty();
    }

    @Test
    void suggestsInitScriptUnlessDdlFailed() {
        Throwable failure = new RuntimeException("Object 't' not found");
        assertThat(FailureSuggestions.getSuggestion(failure, false, false)).contains("--init");
        assertThat(FailureSuggestions.getSuggestion(failure, false, true)).isEmpty();
    }
}
