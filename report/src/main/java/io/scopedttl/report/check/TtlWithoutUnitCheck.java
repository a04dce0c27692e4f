// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.RetentionOrigin;
import io.scopedttl.runtime.Retention;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Finds a job-level retention without a unit, which Flink reads as milliseconds. */
@AutoService(Check.class)
public final class TtlWithoutUnitCheck extends OptionCheck {
    public TtlWithoutUnitCheck() {
        super("ttl-without-unit", Severity.WARNING, 14);
    }

    @Override
    Optional<Finding> checkOption(OptionSetting option) {
        if (option.isTableOption
                || !option.key.equals(RetentionOrigin.JOB_TTL_KEY)
                || !StringUtils.isNumeric(option.value)) {
            return Optional.empty();
        }
        return option.inferRetention()
                .filter(intended -> !intended.isNever())
                .map(intended -> createOptionFinding(option, intended));
    }

    private Finding createOptionFinding(OptionSetting option, Retention intended) {
        String statement = OptionSetting.formatJobTtlStatement(intended);
        String message =
                String.format(
                        "'%s' has no unit, so Flink reads it as %s milliseconds",
                        option.key, option.value);
        return new Finding(this, option.position, message)
                .withFix(option.createReplacement(statement), "Give it one: " + statement);
    }
}
