// SPDX-License-Identifier: Apache-2.0
/**
 * The report: its model of jobs, fragments, operators and findings, its text and JSON forms, and
 * the comparison of two reports. It does not depend on the planner.
 */
package io.scopedttl.report;
