// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorProfileTest {

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    kafka        |                                                    | false | INSERT_ONLY             | INSERT_ONLY
                    kafka        | format=Debezium-JSON                               | true  | RETRACT                 | RETRACT
                    kafka        | format=canal-json value.format=json                | false | INSERT_ONLY             | INSERT_ONLY
                    filesystem   | format=ogg-json                                    | false | RETRACT                 | RETRACT
                    upsert-kafka |                                                    | true  | UPSERT_WITHOUT_INSERT   | UPSERT
                    jdbc         |                                                    | false | INSERT_ONLY             | UPSERT
                    iceberg      |                                                    | true  | INSERT_ONLY             | REQUESTED_KINDS
                    paimon       |                                                    | false | INSERT_ONLY             | AS_REQUESTED
                    paimon       |                                                    | true  | UPSERT_KEY_ONLY_DELETES | REQUESTED_UPSERT
                    paimon       | merge-engine=first-row                             | true  | INSERT_ONLY             | REQUESTED_UPSERT
                    paimon       | merge-engine=aggregation                           | true  | UPSERT_KEY_ONLY_DELETES | AS_REQUESTED
                    paimon       | changelog-producer=input                           | true  | RETRACT                 | AS_REQUESTED
                    paimon       | scan.remove-normalize=true                         | true  | RETRACT                 | REQUESTED_UPSERT
                    paimon       | sink.key-only-deletes.enabled=true                 | true  | UPSERT_KEY_ONLY_DELETES | REQUESTED_UPSERT_KEY_ONLY_DELETES
                    fluss        |                                                    | false | INSERT_ONLY             | INSERT_ONLY
                    fluss        |                                                    | true  | RETRACT                 | REQUESTED_UPSERT
                    fluss        | table.merge-engine=versioned                       | true  | RETRACT_WITHOUT_DELETE  | REQUESTED_UPSERT
                    fluss        | table.changelog.image=WAL                          | true  | UPSERT                  | REQUESTED_UPSERT
                    hudi         | changelog.enabled=true                             | true  | INSERT_ONLY             | RETRACT
                    hudi         | read.streaming.enabled=true                        | true  | INSERT_ONLY             | UPSERT
                    hudi         | read.streaming.enabled=true changelog.enabled=true | true  | RETRACT                 | RETRACT
                    hudi         | read.streaming.enabled=true cdc.enabled=true       | true  | RETRACT                 | UPSERT
                    hudi         | read.end-commit=1 hoodie.table.cdc.enabled=true    | true  | RETRACT                 | UPSERT
                    doris        |                                                    | true  | INSERT_ONLY             | UPSERT_KEY_ONLY_DELETES
                    doris        | sink.ignore.update-before=false                    | true  | INSERT_ONLY             | RETRACT
                    starrocks    |                                                    | true  | INSERT_ONLY             | AS_REQUESTED
                    mysql-cdc    |                                                    | true  | RETRACT                 | UPSERT
                    postgres-cdc | changelog-mode=upsert                              | true  | UPSERT_KEY_ONLY_DELETES | UPSERT
                    mysql-cdc    | scan.read-changelog-as-append-only.enabled=true    | true  | INSERT_ONLY             | UPSERT
                    tidb-cdc     |                                                    | true  | UPSERT                  | UPSERT
                    mongodb-cdc  |                                                    | true  | UPSERT_KEY_ONLY_DELETES | UPSERT
                    mongodb-cdc  | scan.full-changelog=true                           | true  | RETRACT                 | UPSERT
                    unknown      |                                                    | false | INSERT_ONLY             | AS_REQUESTED
                    """)
    void derivesChangelogTypes(
            String name,
            String options,
            boolean hasPrimaryKey,
            ChangelogType expectedSource,
            ChangelogType expectedSink) {
        TableDefinition table =
                new TableDefinition(
                        parseOptions(options),
                        hasPrimaryKey ? List.of("id") : List.of(),
                        List.of(),
                        false);
        assertThat(ConnectorProfile.forName(name).getSourceChangelogType(table))
                .isEqualTo(expectedSource);
        assertThat(ConnectorProfile.forName(name).getSinkChangelogType(table))
                .isEqualTo(expectedSink);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    connector=kafka                                  | false | false
                    connector=kafka scan.bounded.mode=latest-offset  | true  | true
                    connector=kafka scan.bounded.mode=UNBOUNDED      | false | false
                    connector=kafka number-of-rows=5                 | false | false
                    connector=filesystem                             | true  | true
                    connector=filesystem source.monitor-interval=1s  | false | false
                    connector=datagen                                | false | false
                    connector=datagen fields.id.kind=sequence        | true  | false
                    connector=faker number-of-rows=5                 | true  | false
                    connector=hbase-2.2                              | true  | false
                    connector=mongodb                                | true  | false
                    connector=doris                                  | true  | false
                    connector=starrocks                              | true  | false
                    connector=hudi                                   | true  | true
                    connector=hudi read.streaming.enabled=true       | false | false
                    connector=iceberg                                | true  | true
                    connector=iceberg streaming=true                 | false | false
                    connector=paimon                                 | false | false
                    connector=paimon scan.bounded.watermark=5        | true  | true
                    connector=fluss                                  | false | false
                    connector=mysql-cdc scan.startup.mode=snapshot   | true  | false
                    connector=mongodb-cdc                            | false | false
                    """)
    void infersBoundedness(String options, boolean isBounded, boolean isReplay) {
        assertThat(ConnectorProfile.isBoundedSource(parseOptions(options))).isEqualTo(isBounded);
        assertThat(ConnectorProfile.isReplaySource(parseOptions(options))).isEqualTo(isReplay);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    jdbc          | [KNOWN_CHANGELOG, LOOKUP, BOUNDED_SCAN]
                    upsert-kafka  | [KNOWN_CHANGELOG, WATERMARK_PUSH_DOWN, NO_PROJECTION_PUSH_DOWN]
                    dynamic-kafka | [KNOWN_CHANGELOG, WATERMARK_PUSH_DOWN, NO_PROJECTION_PUSH_DOWN]
                    kafka-0.11    | []
                    hive          | [PLANNING_IO]
                    """)
    void combinesTraitsOfAllMatchingRows(String name, String expectedTraits) {
        ConnectorProfile profile = ConnectorProfile.forName(name);
        assertThat(Stream.of(ConnectorTrait.values()).filter(profile::hasTrait).toList())
                .hasToString(expectedTraits);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    hudi   |                                     | id  | never
                    hudi   | index.state.ttl=1.5                 | id  | 36h
                    hudi   | index.type=BUCKET                   | id  |
                    hudi   | write.operation=insert              | id  |
                    paimon |                                     | id  |
                    paimon |                                     | day | never
                    paimon | cross-partition-upsert.index-ttl=7d | day | 7d
                    paimon | bucket=4                            | day |
                    kafka  |                                     | day |
                    """)
    void findsSinkIndex(
            String name, String options, String partitionKey, String expectedRetention) {
        TableDefinition table =
                new TableDefinition(
                        parseOptions(options), List.of("id"), List.of(partitionKey), false);
        assertThat(
                        ConnectorProfile.forName(name)
                                .findSinkIndex(table)
                                .map(index -> index.getRetention().toString())
                                .orElse(null))
                .isEqualTo(expectedRetention);
    }

    @Test
    void rejectsInvalidIndexTtlWithoutPrintingIt() {
        TableDefinition table =
                new TableDefinition(Map.of("index.state.ttl", "2h"), List.of(), List.of(), false);
        assertThatThrownBy(() -> ConnectorProfile.forName("hudi").findSinkIndex(table))
                .hasMessage("The table option 'index.state.ttl' has an invalid value")
                .hasNoCause();
    }

    @Test
    void identifiesSinksWithAndWithoutState() {
        assertThat(ConnectorProfile.listNames(ConnectorTrait.STATEFUL_SINK))
                .containsExactly("filesystem", "kafka");
        assertThat(ConnectorProfile.isStatelessSinkClass("CollectDynamicSink")).isTrue();
        assertThat(ConnectorProfile.isStatelessSinkClass("KafkaDynamicSink")).isFalse();
    }

    private static Map<String, String> parseOptions(String text) {
        Map<String, String> options = new HashMap<>();
        for (String option : text == null ? new String[0] : text.split(" ")) {
            String[] pair = option.split("=");
            options.put(pair[0], pair[1]);
        }
        return options;
    }
}
