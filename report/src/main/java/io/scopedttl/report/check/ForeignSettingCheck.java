// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.hint.HintFormatter;
import io.scopedttl.parser.TableTtlSetting;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.RetentionOrigin;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds options that appear to set a retention, but that Apache Flink ignores. */
@AutoService(Check.class)
public final class ForeignSettingCheck extends OptionCheck {
    /**
     * Matches the job TTL keys of other vendors and early Flink versions, and common misspellings
     * of the key.
     */
    private static final Pattern TTL_LIKE_KEY_PATTERN =
            Pattern.compile(
                    "(?i)(?!index\\.).*(state[-._ ]?(ttl|retention)|backend\\.\\w+\\.ttl|sql\\.ttl\\.).*");

    public ForeignSettingCheck() {
        super("foreign-setting", Severity.ERROR, 15);
    }

    @Override
    Optional<Finding> checkOption(OptionSetting option) {
        if (option.key.startsWith(TableTtlSetting.KEY_PREFIX)
                ? !option.isTableOption
                : !TTL_LIKE_KEY_PATTERN.matcher(option.key).matches()) {
            return Optional.empty();
        }
        if (option.isTableOption) {
            return Optional.of(createTableFinding(option));
        }
        return option.key.equals(RetentionOrigin.JOB_TTL_KEY)
                ? Optional.empty()
                : Optional.of(createSessionFinding(option));
    }

    private Finding createTableFinding(OptionSetting option) {
        String hint = HintFormatter.formatComment(getExampleRetention(option));
        return new Finding(
                        this,
                        option.position,
                        "Flink takes no retention from the table option '" + option.key + "'")
                .withSuggestion(
                        "Remove it, and write "
                                + hint
                                + " after the SELECT that joins, groups or ranks this table");
    }

    private Finding createSessionFinding(OptionSetting option) {
        Retention retention = getExampleRetention(option);
        String statement = OptionSetting.formatJobTtlStatement(retention);
        // An edit must not overwrite an existing job-level retention with another vendor's value.
        boolean canReplace = option.inferRetention().isPresent() && !option.isJobTtlSet;
        String message = "Apache Flink has no option '" + option.key + "', so it sets no retention";
        String suggestion =
                String.format(
                        "Write %s, or %s after a SELECT",
                        statement, HintFormatter.formatComment(retention));
        return new Finding(this, option.position, message)
                .withFix(canReplace ? option.createReplacement(statement) : List.of(), suggestion);
    }

    private static Retention getExampleRetention(OptionSetting option) {
        return option.inferRetention().orElse(RetentionExtensions.DEFAULT_RETENTION);
    }
}
