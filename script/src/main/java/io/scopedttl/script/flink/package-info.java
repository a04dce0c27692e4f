// SPDX-License-Identifier: Apache-2.0
/** Provides reflective access to the private fields of Flink's Table API. */
package io.scopedttl.script.flink;
