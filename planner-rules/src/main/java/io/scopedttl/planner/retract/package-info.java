// SPDX-License-Identifier: Apache-2.0
/**
 * Plans RETRACT_ON_EXPIRY. A marker is inserted on each input of the scope, Flink's optimizer runs
 * on the segments between the markers, and each marker then becomes an operator.
 */
package io.scopedttl.planner.retract;
