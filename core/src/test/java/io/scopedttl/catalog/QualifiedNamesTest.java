// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QualifiedNamesTest {
    @ParameterizedTest
    @CsvSource({
        "default_catalog default_database t, t",
        "default_catalog sales t, default_catalog.sales.t",
        "hive default_database t, hive.default_database.t"
    })
    void omitsOnlyDefaultCatalogWithDefaultDatabase(String path, String expected) {
        assertThat(QualifiedNames.formatShortName(List.of(path.split(" ")))).isEqualTo(expected);
    }
}
