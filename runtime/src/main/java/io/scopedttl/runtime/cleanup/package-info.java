// SPDX-License-Identifier: Apache-2.0
/** Frees expired state: sweeps heap state, and compacts RocksDB's files. */
package io.scopedttl.runtime.cleanup;
