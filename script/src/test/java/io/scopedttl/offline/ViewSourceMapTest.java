// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static io.scopedttl.script.TemporaryScripts.createStatement;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewSourceMapTest {
    @TempDir Path directory;

    private static final String VIEW =
            "CREATE VIEW v AS\nSELECT /*+ STATE_TTL('1h') */ a, b\nFROM t, u";

    @Test
    void mapsSelectAndQualifiedRelations() {
        String stored = "SELECT `a`, `b`\nFROM `c`.`d`.`t`,\n`c`.`d`.`u`";
        assertThat(mapPosition(stored, 1, 1).toString()).endsWith("script.sql:2:1");
        assertThat(mapPosition(stored, 2, 6).toString()).endsWith("script.sql:3:6");
        assertThat(mapPosition(stored, 3, 1).toString()).endsWith("script.sql:3:9");
        assertThat(mapPosition(stored, 3, 1).getView()).isEqualTo("v");
    }

    @Test
    void mapsHintByRetention() {
        assertThat(mapPosition("SELECT\n/*+ STATE_TTL('60min') */ a FROM t", 2, 5).toString())
                .endsWith("script.sql:2:12");
        assertThat(mapPosition("SELECT\n/*+ STATE_TTL('2h') */ a FROM t", 2, 5).toString())
                .endsWith("script.sql:1:1");
    }

    @Test
    void mapsEqualHintsThatAreStoredInAnotherOrder() {
        String view =
                """
                CREATE VIEW v AS SELECT * FROM (SELECT a FROM t
                /*+ STATE_TTL('1h') */) AS s (x)
                /*+ STATE_TTL('1h') */, u
                /*+ STATE_TTL('1h') */\
                """;
        String stored =
                """
                SELECT * FROM (SELECT
                /*+ STATE_TTL('1h') */ a FROM t
                /*+ STATE_TTL('1h') */) AS s (x), u
                /*+ STATE_TTL('1h') */\
                """;
        assertThat(mapPosition(view, stored, 2, 5).getLine()).isEqualTo(3);
        assertThat(mapPosition(view, stored, 3, 5).getLine()).isEqualTo(2);
        assertThat(mapPosition(view, stored, 4, 5).getLine()).isEqualTo(4);
    }

    @Test
    void mapsHintAfterSubqueryToBodyOfWith() {
        String view =
                """
                CREATE VIEW v AS SELECT * FROM (WITH c AS (SELECT
                /*+ STATE_TTL('1h') */ a FROM t) SELECT a FROM c)
                /*+ STATE_TTL('1h') */ s\
                """;
        String stored =
                """
                SELECT * FROM (WITH c AS (SELECT
                /*+ STATE_TTL('1h') */ a FROM t) SELECT
                /*+ STATE_TTL('1h') */ a FROM c) AS s\
                """;
        assertThat(mapPosition(view, stored, 2, 5).getLine()).isEqualTo(2);
        assertThat(mapPosition(view, stored, 3, 5).getLine()).isEqualTo(3);
    }

    @Test
    void mapsKeyedHintWithQuotedName() {
        String view = "CREATE VIEW v AS\nSELECT /*+ STATE_TTL('t' = '1h') */ a FROM t, u";
        String stored = "SELECT\n/*+ `STATE_TTL`('t' = '1h') */ a FROM t, u";
        assertThat(mapPosition(view, stored, 2, 5).toString()).endsWith("script.sql:2:12");
    }

    @Test
    void returnsStatementStartIfOccurrenceCountsDiffer() {
        assertThat(mapPosition("SELECT * FROM (SELECT a FROM t)", 1, 1).toString())
                .endsWith("script.sql:1:1");
    }

    private SourcePosition mapPosition(String storedSql, int line, int column) {
        return mapPosition(VIEW, storedSql, line, column);
    }

    private SourcePosition mapPosition(String viewSql, String storedSql, int line, int column) {
        ViewSourceMap sourceMap = new ViewSourceMap(createStatement(directory, viewSql), storedSql);
        return sourceMap.toFilePosition(SourcePosition.of(line, column).withView("v"));
    }
}
