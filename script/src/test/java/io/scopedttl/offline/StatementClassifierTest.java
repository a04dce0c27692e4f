// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static io.scopedttl.script.TemporaryScripts.createStatement;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.script.Statement;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementClassifierTest {
    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    show tables                                     | true  | false | false
                    create or replace temporary view v as select 1  | false | true  | true
                    CREATE TABLE view (a INT)                       | false | false | false
                    DROP VIEW v                                     | false | false | false
                    INSERT INTO t VALUES (1)                        | false | false | true
                    """)
    void classifiesStatement(String sql, boolean isSkipped, boolean isView, boolean hasQuery) {
        Statement statement = createStatement(directory, sql);
        assertThat(StatementClassifier.isSkipped(statement)).isEqualTo(isSkipped);
        assertThat(StatementClassifier.isViewDefinition(statement)).isEqualTo(isView);
        assertThat(StatementClassifier.hasQuery(statement)).isEqualTo(hasQuery);
    }
}
