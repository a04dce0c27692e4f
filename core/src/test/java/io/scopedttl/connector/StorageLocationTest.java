// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageLocationTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    connector=kafka topic=a;b                          | connector=upsert-kafka topic=b                  | true
                    topic=a properties.bootstrap.servers=x:1           | topic=a properties.bootstrap.servers=y:1        | false
                    path=s3://lake/t/                                  | path=s3://lake/t                                | true
                    url=jdbc:mysql://db:3306/shop?ssl=1 table-name=t   | hostname=db database-name=shop table-name=t     | true
                    url=jdbc:mysql://db:3306/shop table-name=t         | hostname=other database-name=shop table-name=t  | false
                    url=jdbc:mysql://db:3306/shop table-name=t         | url=jdbc:mysql://db:3306/test table-name=t      | false
                    connector=custom stream=a                          | connector=custom stream=b                       | false
                    bucket=1                                           | bucket=1 scan.mode=latest                       | true
                    """)
    void comparesLocations(String firstOptions, String secondOptions, boolean expectedOverlap) {
        assertThat(createLocation(firstOptions).overlapsLocation(createLocation(secondOptions)))
                .isEqualTo(expectedOverlap);
    }

    private static StorageLocation createLocation(String options) {
        return StorageLocation.of(
                "t",
                Arrays.stream(options.split(" "))
                        .map(option -> option.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }
}
