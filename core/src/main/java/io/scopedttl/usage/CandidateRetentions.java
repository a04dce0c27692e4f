// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.usage;

import static java.util.stream.Collectors.toUnmodifiableList;

import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.stream.Stream;

/** The candidate retentions for which a running operator estimates misses and state size. */
public final class CandidateRetentions {
    public static final List<Retention> VALUES =
            Stream.of(
                            ("1s 2s 3s 5s 10s 15s 20s 30s 45s 1min 2min 3min 5min 7min 10min 15min 20min 30min 45min 1h"
                                            + " 90min 2h 3h 4h 6h 8h 12h 18h 1d 36h 2d 3d 5d 7d 10d 14d 30d 60d 90d 365d")
                                    .split(" "))
                    .map(Retention::parse)
                    .collect(toUnmodifiableList());

    public static final int COUNT = VALUES.size();

    private CandidateRetentions() {}
}
