// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.Deployment;
import io.scopedttl.model.job.JobInput.Tick;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Reduces an input to a minimal one that still reproduces a violation. */
final class InputShrinker {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Predicate<JobInput> failurePredicate;
    private final long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
    private JobInput input;

    private InputShrinker(JobInput input, Predicate<JobInput> failurePredicate) {
        this.input = input;
        this.failurePredicate = failurePredicate;
    }

    static JobInput shrinkInput(JobInput input, Predicate<JobInput> failurePredicate) {
        InputShrinker shrinker = new InputShrinker(input, failurePredicate);
        JobInput before;
        do {
            before = shrinker.input;
            shrinker.runPass();
        } while (!before.equals(shrinker.input));
        return before;
    }

    private void runPass() {
        tryCandidate(new JobInput(false, input.initialDeployment(), input.ticks()));
        tryCandidate(
                new JobInput(
                        input.usesRocksDb(),
                        new Deployment(1, input.initialDeployment().retentionsChanged()),
                        input.ticks()));
        for (int i = input.ticks().size() - 1; i >= 0; i--) {
            if (!tryCandidate(input.withTicks(withoutIndex(input.ticks(), i)))) {
                tryReplaceTick(i, Tick::withoutControlEvents);
                for (int j = input.ticks().get(i).writes().size() - 1; j >= 0; j--) {
                    int writeIndex = j;
                    tryReplaceTick(
                            i, tick -> tick.withWrites(withoutIndex(tick.writes(), writeIndex)));
                }
            }
        }
    }

    private void tryReplaceTick(int index, UnaryOperator<Tick> change) {
        List<Tick> ticks = new ArrayList<>(input.ticks());
        ticks.set(index, change.apply(ticks.get(index)));
        tryCandidate(input.withTicks(ticks));
    }

    private boolean tryCandidate(JobInput candidate) {
        boolean isAccepted =
                !candidate.equals(input)
                        && System.nanoTime() < deadlineNanos
                        && failurePredicate.test(candidate);
        input = isAccepted ? candidate : input;
        return isAccepted;
    }

    private static <T> List<T> withoutIndex(List<T> list, int index) {
        List<T> remaining = new ArrayList<>(list);
        remaining.remove(index);
        return remaining;
    }
}
