// SPDX-License-Identifier: Apache-2.0
/** Flink programs that the integration tests run in child processes. */
package io.scopedttl.it.programs;
