// SPDX-License-Identifier: Apache-2.0
/**
 * Runs a plan's operators in one thread on a simulated clock, and records their input and output.
 */
package io.scopedttl.model.run;
