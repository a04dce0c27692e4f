// SPDX-License-Identifier: Apache-2.0
/**
 * The metrics that an operator with a retention registers: expired and live entries, idle times,
 * records that needed expired state, and event-time progress.
 */
package io.scopedttl.runtime.metrics;
