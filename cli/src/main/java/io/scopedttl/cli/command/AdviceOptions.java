// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import java.io.IOException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The command-line options that control retention advice and its output. */
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
final class AdviceOptions {
    @Option(
            names = "--max-miss",
            paramLabel = "SHARE",
            converter = RatioConverter.class,
            description =
                    "The share of returns that a proposed retention may miss, as in 1%% or 0.01. Default: 0.1%%.")
    double maxMissRatio = 0.001;

    @Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description =
                    "Of the advice: text, json or html. Default: as the output file is named, or text.")
    @Nullable ReportFormat format;

    @Mixin OutputOptions output;
    @Mixin EditOptions editOptions;

    /** Parses a percentage such as {@code 1%} or a fraction such as {@code 0.01}. */
    static final class RatioConverter implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            double ratio =
                    NumberUtils.toDouble(StringUtils.removeEnd(text.strip(), "%"), Double.NaN)
                            / (text.strip().endsWith("%") ? 100 : 1);
            if (ratio >= 1e-9 && ratio < 1) {
                return ratio;
            }
            throw new TypeConversionException(
                    "write a share above 0 and below 100%, such as 0.1% or 0.001");
        }
    }

    /** Prints {@code advice}, and then applies its edits or prints their patch if requested. */
    void writeAdvice(AdviceResult advice, CommandLine command) throws IOException {
        if (editOptions.printsPatch) {
            command.getErr().append(advice.text()).flush();
            EditOptions.printPatch(advice.requireChanges(), output, command);
            return;
        }
        output.writeReport(advice.text(), command.getOut());
        if (editOptions.writesFiles) {
            EditOptions.writeChanges(advice.requireChanges(), command.getErr());
        }
    }

    AdviceRenderer createRenderer() {
        return new AdviceRenderer(output.resolveFormat(format, ReportFormat.TEXT), maxMissRatio);
    }
}
