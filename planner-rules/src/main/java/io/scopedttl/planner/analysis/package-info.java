// SPDX-License-Identifier: Apache-2.0
/**
 * Derives properties of a plan that several passes use: changelog modes, column lineage and outer
 * join inputs.
 */
package io.scopedttl.planner.analysis;
