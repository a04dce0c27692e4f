// SPDX-License-Identifier: Apache-2.0
/** Matches the statistics of running jobs to a report, and recommends retentions from them. */
package io.scopedttl.cli.advice;
