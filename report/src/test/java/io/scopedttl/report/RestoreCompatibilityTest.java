// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.RestoreCompatibility.Compatibility;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestoreCompatibilityTest {
    private final JobBuilder oldJob = new JobBuilder().withJobTtl("1h");
    private final JobBuilder newJob = new JobBuilder().withJobTtl("1h");
    private final OperatorBuilder oldAggregate = oldJob.addAggregate(oldJob.addSource("t"));
    private final OperatorBuilder newAggregate = newJob.addAggregate(newJob.addSource("t"));

    @Test
    void restoresAfterChangeOfDuration() {
        newAggregate.withHint("2h");
        assertRestores();
    }

    @ParameterizedTest
    @CsvSource({
        "1.20, hashmap, FAILS",
        "2.1, hashmap, FAILS",
        "2.2, hashmap, RESTORES",
        "2.0, rocksdb, FAILS",
        "2.1, rocksdb, RESTORES",
        "2.3, forst, FAILS",
        "2.3, custom, UNCERTAIN"
    })
    void disablesStockExpiryOnlyWithTtlMigration(
            String version, String backend, Compatibility expected) {
        oldJob.withEnvironment(version, backend);
        newJob.withEnvironment(version, backend).withJobTtl("never");
        assertThat(predictRestore().getCompatibility())
                .isEqualTo(
                        backend.equals("custom")
                                ? Compatibility.UNCERTAIN
                                : Compatibility.RESTORES);
        newAggregate.withTraits(0, State.Trait.STOCK_EXPIRY);
        assertThat(predictRestore().getCompatibility()).isEqualTo(expected);
    }

    @Test
    void convertsListStoredAsValueOnlyWithRuntime() {
        newAggregate
                .withHint("never")
                .withSchema(createSchema(1, 128, StateSchema.Trait.LIST_AS_VALUE));
        assertRestores();
        newAggregate.withTraits(0, State.Trait.STOCK_EXPIRY);
        assertResult(Compatibility.FAILS, "Flink's own expiry cannot convert its state");
    }

    @Test
    void restoresStateWithoutTimestampsUnlessTimestampsAreAdded() {
        StateSchema schema =
                createSchema(
                        1, 128, StateSchema.Trait.LIST_AS_VALUE, StateSchema.Trait.NO_TIMESTAMPS);
        oldAggregate.withSchema(schema);
        newAggregate.withHint("never").withSchema(schema);
        assertRestores();
        newAggregate
                .withHint("1h")
                .withTraits(0, State.Trait.STOCK_EXPIRY)
                .withSchema(createSchema(1, 128, StateSchema.Trait.LIST_AS_VALUE));
        assertThat(predictRestore().getCompatibility()).isEqualTo(Compatibility.FAILS);
    }

    @Test
    void rejectsEventTimeStateOnlyWithoutRuntime() {
        oldAggregate.withHint("1h EVENT_TIME");
        assertRestores();
        newAggregate.withTraits(0, State.Trait.STOCK_EXPIRY);
        assertResult(Compatibility.FAILS, "must first run with a hint that lacks EVENT_TIME");
    }

    @ParameterizedTest
    @CsvSource({"2h", "never", "1h EVENT_TIME"})
    void restoresTimerBasedOverWindow(String retention) {
        StateSchema schema = createSchema(1, 128, StateSchema.Trait.EXPIRED_BY_TIMERS);
        oldJob.withEnvironment("1.20", "hashmap")
                .addOperator("OverAggregate", OperatorCategory.OVER, oldAggregate)
                .withSchema(schema);
        newJob.withEnvironment("1.20", "hashmap")
                .addOperator("OverAggregate", OperatorCategory.OVER, newAggregate)
                .withSchema(schema)
                .withHint(retention);
        assertRestores();
    }

    @ParameterizedTest
    @CsvSource({
        "other, state, type, FAILS, has other types now",
        "key, state, other, FAILS, has other types now",
        "key, other, type, UNCERTAIN, in another form now"
    })
    void comparesStateSchemas(
            String key, String name, String type, Compatibility expected, String reason) {
        newAggregate.withSchema(new StateSchema(key, Map.of(name, type), 1, 128, null));
        assertResult(expected, reason);
    }

    @Test
    void comparesLayoutDigestsIfReportHasNoSchema() {
        oldAggregate.withSchema(null);
        assertRestores();
        oldAggregate.withLogic("other");
        assertResult(Compatibility.FAILS, "has other types now");
    }

    @Test
    void isUncertainAfterChangeOfSemantics() {
        newAggregate.withLogic("other");
        assertResult(Compatibility.UNCERTAIN, "computes something else now");
    }

    @Test
    void limitsParallelismToMaximumOfSavepoint() {
        newAggregate.withSchema(createSchema(128, 256));
        assertRestores();
        newAggregate.withSchema(createSchema(129, 256));
        assertResult(
                Compatibility.FAILS,
                "a parallelism of 129 is above the savepoint's maximum of 128");
        newAggregate.withSchema(createSchema(1, 256, StateSchema.Trait.FIXED_MAX_PARALLELISM));
        assertResult(Compatibility.FAILS, "the maximum parallelism goes from 128 to 256");
    }

    @Test
    void failsIfOperatorIdIsMissingUnlessAnotherOperatorHasIt() {
        newAggregate.withOperatorIds("other");
        assertResult(Compatibility.FAILS, "no operator has the id of GroupAggregate(k)");
        newAggregate.withStatelessSuccessor("id1");
        assertResult(Compatibility.UNCERTAIN, "an operator without state has taken the id");
        newJob.addJoin(newAggregate, newAggregate).withOperatorIds("id1");
        assertResult(Compatibility.UNCERTAIN, "Join(k) has taken the id of GroupAggregate(k)");
    }

    @Test
    void treatsUnknownOperatorIdAsUncertainButUnchanged() {
        oldAggregate.withOperatorIds();
        assertResult(Compatibility.UNCERTAIN, "does not follow from the SQL");
        assertThat(predictRestore().isChanged()).isFalse();
        newAggregate.withLogic("other");
        assertThat(predictRestore().isChanged()).isTrue();
    }

    @Test
    void isUncertainIfSinkOrItsWriterIdIsMissing() {
        oldJob.addSink("out", oldAggregate).withoutState().withWriter("w");
        assertResult(Compatibility.UNCERTAIN, "a sink has gone");
        var sink = newJob.addSink("out", newAggregate).withoutState().withWriter("w");
        assertRestores();
        sink.withWriter("other");
        assertResult(
                Compatibility.UNCERTAIN,
                "the writer of out has another id, so the restore fails if its connector keeps state, as filesystem and kafka do");
    }

    @ParameterizedTest
    @CsvSource({
        "hashmap, rocksdb, RESTORES, it must be a canonical savepoint",
        "forst, rocksdb, FAILS, ForSt takes none",
        "rocksdb, forst, UNCERTAIN, ForSt reads a canonical",
        "custom, rocksdb, UNCERTAIN, need not write or read"
    })
    void checksChangeOfBackend(
            String source, String target, Compatibility expected, String reason) {
        oldJob.withEnvironment("2.3", source);
        newJob.withEnvironment("2.3", target);
        assertResult(expected, reason);
    }

    @Test
    void cannotMoveAsynchronousStateToOtherBackend() {
        oldAggregate.withSchema(createSchema(1, 128, StateSchema.Trait.ASYNCHRONOUS));
        newJob.withEnvironment("2.3", "rocksdb");
        assertResult(Compatibility.FAILS, "takes none of asynchronous state");
    }

    @Test
    void isUncertainAfterDowngradeButNotUpgrade() {
        oldJob.withEnvironment("2.1", "hashmap");
        assertRestores();
        newJob.withEnvironment("2.0", "hashmap");
        assertResult(Compatibility.UNCERTAIN, "the old job was planned with Flink 2.1");
    }

    private static StateSchema createSchema(
            int parallelism, int maxParallelism, StateSchema.Trait... traits) {
        return new StateSchema(
                "key", Map.of("state", "type"), parallelism, maxParallelism, List.of(traits));
    }

    private RestoreCompatibility predictRestore() {
        return ReportDiff.compareReports(oldJob.buildReport(), newJob.buildReport(), null, null)
                .getCompatibilities()
                .getFirst();
    }

    private void assertRestores() {
        assertThat(predictRestore().getCompatibility()).isEqualTo(Compatibility.RESTORES);
        assertThat(predictRestore().getReasons()).isEmpty();
    }

    private void assertResult(Compatibility expected, String expectedReason) {
        assertThat(predictRestore().getCompatibility()).isEqualTo(expected);
        assertThat(predictRestore().getReasons())
                .singleElement()
                .asString()
                .contains(expectedReason);
    }
}
