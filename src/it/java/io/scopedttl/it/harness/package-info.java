// SPDX-License-Identifier: Apache-2.0
/**
 * Starts and stops the processes of the integration tests: Flink distributions, Kafka and the
 * command.
 */
package io.scopedttl.it.harness;
