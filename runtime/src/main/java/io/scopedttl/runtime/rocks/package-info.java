// SPDX-License-Identifier: Apache-2.0
/**
 * Caches state in front of RocksDB, with batched write-back and a Bloom filter of the stored keys.
 */
package io.scopedttl.runtime.rocks;
