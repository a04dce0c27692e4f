// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;

/** Computes short digests of strings that a report only compares for equality. */
public final class Digests {
    private static final int DIGEST_LENGTH = 12;

    /** Flink adds the keyed hint to a multi-join's description. */
    private static final Pattern HINTS_PATTERN = Pattern.compile(", stateTtlHints=\\[.*?]]]");

    private Digests() {}

    /**
     * Returns a digest of the computation of {@code node}. It is derived from Flink's description,
     * so it can differ between Flink versions.
     */
    public static String computeLogicDigest(ExecNode<?> node) {
        return computeDigest(HINTS_PATTERN.matcher(node.getDescription()).replaceAll(""));
    }

    public static String computeDigest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, DIGEST_LENGTH);
    }
}
