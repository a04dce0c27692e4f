// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares the stubs with the real connectors. No source or sink is opened, and the flag {@code
 * scan} is set only where the scan provider is created without a connection.
 */
class RealConnectorsTest {
    private static final Path JAR_DIRECTORY = Path.of("target/dependency");
    private static final Map<String, URLClassLoader> CLASS_LOADERS = new HashMap<>();

    @AfterAll
    static void closeClassLoaders() throws IOException {
        for (URLClassLoader loader : CLASS_LOADERS.values()) {
            loader.close();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    paimon       | scan           |
                    paimon       | sink           |
                    paimon       | key scan       |
                    paimon       | key scan batch |
                    paimon       | key scan       | scan.bounded=true
                    paimon       | key            | merge-engine=first-row changelog-producer=lookup
                    paimon       | key            | changelog-producer=lookup
                    paimon       | key            | scan.remove-normalize=true
                    paimon       | key sink       |
                    paimon       | key sink       | sink.key-only-deletes.enabled=true
                    paimon       | key sink       | changelog-producer=input
                    paimon       | key sink       | merge-engine=aggregation
                    paimon       | key sink       | merge-engine=partial-update
                    paimon       | key sink       | merge-engine=partial-update fields.default-aggregate-function=last_non_null_value
                    fluss        | scan           |
                    fluss        | key scan       |
                    fluss        | key batch      |
                    fluss        | key            | table.merge-engine=first_row
                    fluss        | key            | table.delete.behavior=ignore
                    fluss        | key            | table.changelog.image=wal
                    fluss        | key            | table.changelog.image=wal table.delete.behavior=disable
                    fluss        | sink           |
                    fluss        | sink           | sink.ignore-delete=true
                    fluss        | key sink       |
                    iceberg      | key scan       |
                    iceberg      | key scan       | streaming=true
                    iceberg      | key sink       |
                    jdbc         | key scan       |
                    jdbc         | key sink       |
                    mysql-cdc    | key scan       |
                    mysql-cdc    | key scan       | scan.startup.mode=snapshot
                    mysql-cdc    | key            | scan.read-changelog-as-append-only.enabled=true
                    postgres-cdc | key            |
                    postgres-cdc | key            | changelog-mode=upsert
                    mongodb-cdc  | key            |
                    mongodb-cdc  | key            | scan.full-changelog=true
                    doris        | key            |
                    doris        | key sink       |
                    doris        | key sink       | sink.ignore.update-before=false
                    starrocks    | key            | scan-url=unused.invalid:1
                    starrocks    | key sink       | load-url=unused.invalid:1
                    """)
    @SuppressWarnings("unchecked")
    void declaresSamePropertiesAsRealConnector(
            String connector, String flags, String additionalOptions, @TempDir Path directory)
            throws Exception {
        Map<String, String> options = new HashMap<>(Map.of("connector", connector));
        String optionText =
                getRequiredOptions(connector) + " " + Objects.toString(additionalOptions, "");
        for (String option : optionText.strip().split(" ")) {
            String[] pair = option.split("=");
            options.put(pair[0], pair[1].replace("DIRECTORY", directory.toString()));
        }
        ClassLoader loader = getClassLoader(connector);
        try (TemporaryClassLoaderContext _ = TemporaryClassLoaderContext.of(loader)) {
            var probe =
                    (BiFunction<Map<String, String>, List<String>, List<Map<String, String>>>)
                            loader.loadClass(ConnectorProbe.class.getName())
                                    .getConstructor()
                                    .newInstance();
            List<Map<String, String>> realAndStub = probe.apply(options, List.of(flags.split(" ")));
            assertThat(realAndStub.getLast()).isEqualTo(realAndStub.getFirst());
        }
    }

    private static String getRequiredOptions(String connector) {
        String database = "username=u password=p database-name=d table-name=t";
        return switch (connector) {
            case "paimon" -> "path=DIRECTORY auto-create=true";
            case "fluss" -> "bootstrap.servers=unused.invalid:1 bucket.num=1";
            case "iceberg" -> "catalog-name=c";
            case "jdbc" -> "url=jdbc:postgresql://unused.invalid/d table-name=t";
            case "mysql-cdc" -> database + " hostname=unused.invalid server-time-zone=UTC";
            case "postgres-cdc" -> database + " hostname=unused.invalid schema-name=s slot.name=s";
            case "mongodb-cdc" -> "hosts=unused.invalid:1 database=d collection=c";
            case "doris" -> "fenodes=unused.invalid:1 table.identifier=d.t username=u password=p";
            default -> database + " jdbc-url=jdbc:mysql://unused.invalid:1";
        };
    }

    /** Returns a loader with the connector's jars. Flink jars among them shadow the class path. */
    private static ClassLoader getClassLoader(String connector) throws IOException {
        boolean needsFlink1 = !List.of("paimon", "fluss", "iceberg", "jdbc").contains(connector);
        String directoryName = needsFlink1 ? "flink-1.20" : connector;
        if (!CLASS_LOADERS.containsKey(directoryName)) {
            List<Path> paths = new ArrayList<>();
            try (Stream<Path> jars = Files.list(JAR_DIRECTORY.resolve(directoryName))) {
                jars.sorted().forEach(paths::add);
            }
            ClassLoader parent = ConnectorProbe.class.getClassLoader();
            if (paths.stream().anyMatch(path -> path.endsWith("flink-table-common.jar"))) {
                parent = ClassLoader.getPlatformClassLoader();
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(Path::of)
                        .forEach(paths::add);
            }
            List<URL> urls = new ArrayList<>();
            for (Path path : paths) {
                urls.add(path.toUri().toURL());
            }
            CLASS_LOADERS.put(directoryName, new URLClassLoader(urls.toArray(URL[]::new), parent));
        }
        return CLASS_LOADERS.get(directoryName);
    }
}
