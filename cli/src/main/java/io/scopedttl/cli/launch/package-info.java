// SPDX-License-Identifier: Apache-2.0
/** Resolves another Flink version, and executes code on it in a class loader or a child JVM. */
package io.scopedttl.cli.launch;
