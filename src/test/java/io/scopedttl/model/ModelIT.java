// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.TestTier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the model check. {@link ModelRunner} lists the system properties that add jobs or repeat
 * one.
 */
class ModelIT {
    @Test
    void matchesExpiryModelOnGeneratedJobs() {
        ModelRunner model =
                new ModelRunner(TestTier.getCount("model.count", 50, ModelRunner.DEFAULT_JOB_COUNT))
                        .runJobs();

        System.out.println(model);
        assertThat(model.getViolationKinds()).as("%s", model).isEmpty();
    }

    /** Covers cases that are too rare to occur with the default seeds. */
    @ParameterizedTest(name = "{1}")
    @CsvSource({
        "54, a keep-alive at a materializer with several rows for a key",
        "760, the keep-alives of a Top-N with an offset",
        "860, the first keep-alive after a change of clock",
        "1831, the watermarks of two sources before an order-dependent sink",
        "2880, repeated rows in a DataStream before an order-dependent sink",
        "3347, a version that only the cleanup timer of a temporal join retains",
        "3657, a late retraction that overtakes an equal row in a parallel mini-batch",
        "3673, a value that is the minimum only between two rows",
        "4206, rows of a join that expire after a watermark has released other rows",
        "4357, a value that becomes the maximum through a retraction",
        "5034, tied rows in a Top-N with an offset",
        "5844, tied rows in a limit that change during a snapshot",
        "5953, an update of an expired key in a three-phase aggregate",
        "6532, a mini-batch of a join that the memory budget ends",
        "6935, an expired row of a limit that is tied with a live row",
        "6952, a value that becomes the minimum through a retraction",
        "7150, a retracted element of a two-phase COLLECT",
        "7291, a keep-alive for an expired row of a join",
        "11219, a row that returns to its value before the late retraction of its match",
        "12301, the late retraction of a match of a left lookup join"
    })
    void matchesExpiryModelOnRegressionSeeds(long seed, String description) {
        ModelRunner model = new ModelRunner(seed, 1).runJobs();
        assertThat(model.getViolationKinds()).as("%s: %s", description, model).isEmpty();
    }
}
