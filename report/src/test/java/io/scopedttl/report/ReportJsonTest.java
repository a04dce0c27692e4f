// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.report.check.MissingPlusCheck;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportJsonTest {
    private final Report report = createReport();

    @Test
    void preservesAllPropertiesInRoundTrip() {
        String json = report.toJson();
        Report parsed = Report.fromJson(json);
        assertThat(json)
                .contains(
                        "\"code\" : \"missing-plus\"",
                        "\"codes\" : [ \"missing-plus\", \"over-maximum\" ]",
                        "\"retention\" : \"2d EVENT_TIME\"");
        assertThat(parsed.toJson()).isEqualTo(json);
        assertThat(parsed.findings().getFirst().edits())
                .isEqualTo(report.findings().getFirst().edits());
    }

    @Test
    void appliesStoredSuppressionOnlyInItsRange() {
        assertThat(
                        Report.fromJson(report.toJson())
                                .withMaximum(Duration.ofDays(1))
                                .withoutFindings(List.of(new MissingPlusCheck()))
                                .findings())
                .extracting(Finding::getPosition)
                .containsExactly(atLine(2));
    }

    @Test
    void acceptsByteOrderMarkAndUnknownProperties() {
        String json = report.toJson();
        assertThat(Report.fromJson("\uFEFF{\"future\": 1," + json.substring(1)).toJson())
                .isEqualTo(json);
    }

    @Test
    void rejectsInvalidDocuments() {
        String json = report.toJson();
        assertThatThrownBy(() -> Report.fromJson("{}")).hasMessageContaining("formatVersion");
        assertThatThrownBy(() -> Report.fromJson("{\"formatVersion\": 2}"))
                .hasMessageContaining("format 2");
        assertThatThrownBy(() -> Report.fromJson(json.substring(0, 100)))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Report.fromJson(json.replace("missing-plus", "typo")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("typo");
    }

    private static Report createReport() {
        JobBuilder job = new JobBuilder();
        var aggregate = job.addAggregate(job.addSource("t")).withHint("2d EVENT_TIME");
        job.addJoin(aggregate, aggregate).withAlias(0, "a").withTraits(0, State.Trait.OUTER_SIDE);
        MissingPlusCheck missingPlus = new MissingPlusCheck();
        Suppression suppression =
                new Suppression(List.of(new OverMaximumCheck(), missingPlus), atLine(3), atLine(4));
        return new Report(
                List.of(job.buildJob().withSuppressions(List.of(suppression))),
                List.of(
                        missingPlus.createFindingWithEdit(
                                atLine(1), atLine(2), "/* STATE_TTL('1h') */")),
                List.of(new StubbedTable("t", "kafka", true)));
    }
}
