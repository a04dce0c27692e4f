// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.OfflineReports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the period that {@code check} derives from a key, and the name that it gives that key. */
class KeyPeriodsTest {
    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    CAST(ts AS DATE)                                  | 1d
                    FLOOR(ts TO HOUR), k                              | 1h
                    CAST(ts + INTERVAL '8' HOUR AS DATE)              | 1d
                    DATE_FORMAT(ts, 'yyyy-MM')                        | 31d
                    DATE_FORMAT(ts, 'yyyy-MM-dd HH:00')               | 1h
                    CAST(ts AS DATE), EXTRACT(HOUR FROM ts)           | 1h
                    EXTRACT(YEAR FROM ts), EXTRACT(MONTH FROM ts)     | 31d
                    SUBSTRING(CAST(ts AS STRING), 1, 15)              | 10min
                    FROM_UNIXTIME((id + 1) / 1000, 'yyyyMMdd')        | 1d
                    """)
    void reportsPeriodOfKey(String key, String expectedPeriod) throws IOException {
        assertThat(findFindings(key))
                .singleElement()
                .asString()
                .contains(
                        "GroupAggregate(" + key + ") of ev",
                        "a period of " + expectedPeriod + ".",
                        "[early-expiry]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HOUR(ts)",
                "ts",
                "SUBSTRING(k, 1, 10)",
                "CAST(ts AS DATE), MINUTE(ts) / 10"
            })
    void ignoresKeyWithoutExactPeriod(String key) throws IOException {
        assertThat(findFindings(key)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    CAST(DATE_FORMAT(ts, 'yyyy-MM-dd') AS VARCHAR(7))  | 31d
                    CAST(DATE_FORMAT(ts, 'yyyy-MM-dd') AS VARCHAR(10)) | 1d
                    CAST(ts AS CHAR(13))                               | 1h
                    """)
    void reportsPeriodOfTruncatingCast(String key, String expectedPeriod) throws IOException {
        assertThat(findFindings(key).toString()).contains("a period of " + expectedPeriod + ".");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    ts                     | ts + INTERVAL '7' DAY    | 8d
                    ts - INTERVAL '1' DAY  | ts + INTERVAL '1' DAY    | 3d
                    ts                     | ts + INTERVAL '1' MONTH  | 32d
                    ts                     | TIMESTAMPADD(DAY, 7, ts) | 8d
                    ts + INTERVAL '8' HOUR | ts + INTERVAL '8' HOUR   | 1d
                    """)
    void extendsPeriodByShiftBetweenUnionInputs(
            String firstTime, String secondTime, String expectedPeriod) throws IOException {
        String sql =
                """
                SELECT /*+ STATE_TTL('1s') */ d, SUM(v)
                FROM (SELECT CAST(%s AS DATE) d, v FROM ev UNION ALL SELECT CAST(%s AS DATE), -v FROM ev)
                GROUP BY d
                """
                        .formatted(firstTime, secondTime);

        assertThat(OfflineReports.createReport(directory, sql).findings().toString())
                .contains("a period of " + expectedPeriod + ".");
    }

    @Test
    void namesMissingWindowBound() throws IOException {
        Report report =
                OfflineReports.createReport(
                        directory,
                        """
                        SELECT /*+ STATE_TTL('1min') */ COUNT(*)
                        FROM TABLE(HOP(TABLE ev, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE))
                        GROUP BY k, window_end
                        """);
        assertThat(report.findings())
                .singleElement()
                .asString()
                .contains("a period of 5min", "With window_start in its key");
    }

    private List<Finding> findFindings(String key) throws IOException {
        return OfflineReports.createReport(
                        directory, "SELECT /*+ STATE_TTL('1s') */ COUNT(*) FROM ev GROUP BY " + key)
                .findings();
    }
}
