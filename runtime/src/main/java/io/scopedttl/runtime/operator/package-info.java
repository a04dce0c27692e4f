// SPDX-License-Identifier: Apache-2.0
/** Wraps Flink's operators and their factories to add state expiry and event-time tracking. */
package io.scopedttl.runtime.operator;
