// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import static java.util.stream.Collectors.joining;

import io.scopedttl.cli.advice.MissRatioCurve;
import io.scopedttl.cli.advice.NumberFormats;
import io.scopedttl.cli.advice.ScopeRecommendation;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.function.DoubleToLongFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Renders a scope's miss ratio and state size as two stacked SVG plots with a logarithmic retention
 * axis.
 */
final class CurvePlots {
    private static final int WIDTH = 600;
    private static final int LEFT = 62;
    private static final int RIGHT = WIDTH - 20;
    private static final int MISS_RATIO_TOP = 44;
    private static final int STATE_SIZE_TOP = 194;
    private static final int PLOT_HEIGHT = 110;
    private static final int BOTTOM = STATE_SIZE_TOP + PLOT_HEIGHT;
    private static final int MIN_POINTS = 8;
    private static final int MAX_POINTS = 22;
    private static final int UNTESTED_POINTS = 3;
    private static final int LABEL_WIDTH = 44;

    private final StringBuilder svg = new StringBuilder();
    private final List<MissRatioCurve.Point> points;

    private CurvePlots(List<MissRatioCurve.Point> points) {
        this.points = points;
    }

    static String renderSvg(ScopeRecommendation scope, double maxMissRatio) {
        List<MissRatioCurve.Point> allPoints = scope.curve.points;
        int testedCount = (int) allPoints.stream().filter(point -> point.tested).count();
        int end = Math.min(allPoints.size(), Math.max(MIN_POINTS, testedCount + UNTESTED_POINTS));
        Retention proposal = scope.getProposedRetention();

        CurvePlots plots =
                new CurvePlots(
                        allPoints.subList(
                                Math.max(
                                        0,
                                        Math.min(
                                                end - MAX_POINTS,
                                                scope.getFocusIndex() - MIN_POINTS)),
                                end));
        plots.appendMarkup(
                "<svg class='plot' viewBox='0 0 %s %s' role='img' aria-label='Returns missed and state held, by retention'>",
                WIDTH, BOTTOM + 26);
        plots.addRetentionAxis();
        plots.addMissRatioPlot(maxMissRatio);
        plots.addStateSizePlot();
        if (proposal != null) {
            plots.addRetentionMarker(proposal, "proposed", 10);
        }
        if (!scope.retention.equals(proposal)) {
            plots.addRetentionMarker(scope.retention, "now", 22);
        }
        return plots.svg.append("</svg>").toString();
    }

    private void appendMarkup(String markup, Object... values) {
        svg.append(Html.formatEscaped(markup, values));
    }

    private long getXCoordinate(Retention retention) {
        double minLogTtl = getLogTtl(points.getFirst().retention);
        return LEFT
                + Math.round(
                        (RIGHT - LEFT)
                                * (getLogTtl(retention) - minLogTtl)
                                / (getLogTtl(points.get(points.size() - 1).retention) - minLogTtl));
    }

    private static double getLogTtl(Retention retention) {
        return Math.log((double) retention.getTtl().toMillis());
    }

    private void addRetentionAxis() {
        long lastLabelX = -LABEL_WIDTH;
        long untestedStartX = LEFT;
        for (MissRatioCurve.Point point : points) {
            long x = getXCoordinate(point.retention);
            untestedStartX = point.tested ? x : untestedStartX;
            if (x - lastLabelX >= LABEL_WIDTH) {
                lastLabelX = x;
                appendMarkup(
                        "<line class='grid' x1='%1$s' x2='%1$s' y1='%2$s' y2='%3$s'/><text x='%1$s' y='%4$s' text-anchor='middle'>%5$s</text>",
                        x, BOTTOM, BOTTOM + 4, BOTTOM + 18, point.retention);
            }
        }
        if (untestedStartX < RIGHT) {
            for (int top : List.of(MISS_RATIO_TOP, STATE_SIZE_TOP)) {
                appendMarkup(
                        "<rect class='untested' x='%s' y='%s' width='%s' height='%s'/>",
                        untestedStartX, top, RIGHT - untestedStartX, PLOT_HEIGHT);
            }
            appendMarkup(
                    "<text x='%s' y='%s' text-anchor='end'>not tested yet</text>",
                    RIGHT, STATE_SIZE_TOP - 8);
        }
    }

    /**
     * Plots the miss ratio on a logarithmic axis, because the relevant ratios are small. Lower
     * values are clamped to the lowest grid line.
     */
    private void addMissRatioPlot(double maxMissRatio) {
        int decades = (int) Math.ceil(-Math.log10(maxMissRatio) - 1e-9) + 1;
        DoubleToLongFunction y =
                ratio ->
                        MISS_RATIO_TOP
                                + Math.round(
                                        PLOT_HEIGHT * Math.min(1, -Math.log10(ratio) / decades));
        for (int decade = 0; decade <= decades; decade++) {
            double ratio = Math.pow(10, -decade);
            addGridLine(
                    y.applyAsLong(ratio),
                    (decade == decades ? "\u2264" : "") + NumberFormats.formatPercent(ratio));
        }
        appendMarkup(
                "<line class='limit' x1='%s' x2='%s' y1='%3$s' y2='%3$s'/><text x='%1$s' dx='4' y='%3$s' dy='-4'>--max-miss</text>",
                LEFT, RIGHT, y.applyAsLong(maxMissRatio));
        addCurve(
                "missed",
                "Returns missed",
                MISS_RATIO_TOP,
                point -> y.applyAsLong(point.missRatio),
                point -> NumberFormats.formatPercent(point.missRatio));
    }

    private void addStateSizePlot() {
        long maxBytes =
                Math.max(
                        2, points.stream().mapToLong(point -> point.sizeBytes).max().orElseThrow());
        double step = Math.pow(10, Math.floor(Math.log10(maxBytes / 2.0)));
        long top = 2 * (long) (Math.ceil(maxBytes / 2.0 / step) * step);
        for (int half = 0; half <= 2; half++) {
            addGridLine(
                    BOTTOM - (long) half * PLOT_HEIGHT / 2,
                    NumberFormats.formatBytes(half * top / 2));
        }
        addCurve(
                "held",
                "State held",
                STATE_SIZE_TOP,
                point -> BOTTOM - Math.round((double) PLOT_HEIGHT * point.sizeBytes / top),
                point ->
                        NumberFormats.formatBytes(point.sizeBytes)
                                + " in "
                                + NumberFormats.formatCount(point.entryCount)
                                + " entries");
    }

    private void addGridLine(long y, String label) {
        appendMarkup(
                "<line class='grid' x1='%s' x2='%s' y1='%3$s' y2='%3$s'/><text x='%1$s' dx='-6' y='%3$s' dy='4' text-anchor='end'>%4$s</text>",
                LEFT, RIGHT, y, label);
    }

    private void addCurve(
            String cssClass,
            String title,
            int top,
            ToLongFunction<MissRatioCurve.Point> y,
            Function<MissRatioCurve.Point, String> value) {
        appendMarkup(
                "<g class='%s'><text class='title' x='0' y='%s'>%s</text><polyline points='%s'/>",
                cssClass,
                top - 12,
                title,
                points.stream()
                        .map(point -> getXCoordinate(point.retention) + "," + y.applyAsLong(point))
                        .collect(joining(" ")));
        points.forEach(point ->
                appendMarkup(
                        "<circle cx='%s' cy='%s' r='3'><title>%s: %s</title></circle>",
                        getXCoordinate(point.retention),
                        y.applyAsLong(point),
                        point.retention,
                        value.apply(point)));
        appendMarkup("</g>");
    }

    private void addRetentionMarker(Retention retention, String cssClass, int labelY) {
        long x = retention.isNever() ? Long.MAX_VALUE : getXCoordinate(retention);
        if (x >= LEFT && x <= RIGHT) {
            appendMarkup(
                    "<g class='%s'><line x1='%2$s' x2='%2$s' y1='%3$s' y2='%4$s'/><text x='%2$s' y='%5$s' text-anchor='%6$s'>%1$s %7$s</text></g>",
                    cssClass,
                    x,
                    MISS_RATIO_TOP - 6,
                    BOTTOM,
                    labelY,
                    x > RIGHT - LABEL_WIDTH ? "end" : "middle",
                    retention.formatDuration());
        }
    }
}
