// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

/** The output formats of a report and of retention advice. */
enum ReportFormat {
    TEXT,
    JSON,
    HTML
}
