// SPDX-License-Identifier: Apache-2.0
/**
 * Plans and runs Flink's own test programs and uncommon stateful operators with hints, and compares
 * the results with stock Flink.
 */
package io.scopedttl.programs;
