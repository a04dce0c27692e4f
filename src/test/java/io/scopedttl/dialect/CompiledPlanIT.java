// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the statements that execute a compiled plan. */
class CompiledPlanIT {
    private final TableEnvironment env = DialectEnvironments.createHintedEnvironment();

    @Test
    void executesCompiledPlanWithHintedTtl(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("plan.json");
        env.getConfig().set("parallelism.default", "1").set("rest.bind-address", "127.0.0.1");
        String insert =
                "INSERT INTO out1 SELECT /*+ STATE_TTL('1h') */ a, COUNT(*) FROM (VALUES 1, 2) t (a) GROUP BY a";

        env.executeSql("COMPILE AND EXECUTE PLAN '" + file + "' FOR " + insert).await();
        env.executeSql("EXECUTE PLAN '" + file + "'").await();

        assertThat(Files.readString(file)).containsIgnoringWhitespaces("\"ttl\": \"1 h\"");
    }
}
