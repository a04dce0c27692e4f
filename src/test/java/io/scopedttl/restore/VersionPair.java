// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import io.scopedttl.support.SeededRandom;
import java.util.ArrayList;
import java.util.List;

/** A job before and after a list of mutations. */
record VersionPair(
        long seed, JobVersion oldVersion, JobVersion newVersion, List<JobMutation> mutations) {
    /**
     * Generates the pair for {@code seed}. If {@code isFlinkUpgrade}, half of the pairs have no
     * mutation.
     */
    static VersionPair generatePair(long seed, boolean isFlinkUpgrade) {
        SeededRandom random = new SeededRandom(seed);
        JobVersion newVersion = new JobVersion(random);
        List<JobMutation> mutations = new ArrayList<>();
        int mutationCount = isFlinkUpgrade ? random.chooseOne(0, 1) : random.chooseOne(1, 1, 1, 2);
        while (mutations.size() < mutationCount) {
            String before = newVersion.toString();
            JobMutation mutation = random.chooseOne(JobMutation.values());
            mutation.applyTo(newVersion, random);
            if (!newVersion.toString().equals(before)) {
                mutations.add(mutation);
            }
        }
        return new VersionPair(seed, new JobVersion(new SeededRandom(seed)), newVersion, mutations);
    }

    @Override
    public String toString() {
        return "seed %d, %s of %s"
                .formatted(
                        seed,
                        mutations,
                        oldVersion.blocks.stream().map(block -> block.template).toList());
    }
}
