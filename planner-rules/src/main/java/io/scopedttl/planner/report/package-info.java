// SPDX-License-Identifier: Apache-2.0
/** Builds the report model from a fragmented plan, its exec nodes and its stream graph. */
package io.scopedttl.planner.report;
