// SPDX-License-Identifier: Apache-2.0
/**
 * Runs generated jobs on a simulated clock, and checks them against reference models of expiry and
 * against stock Flink.
 */
package io.scopedttl.model;
