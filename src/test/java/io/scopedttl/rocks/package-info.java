// SPDX-License-Identifier: Apache-2.0
/** Tests the write-back cache in front of RocksDB, and the RocksDB options of hinted operators. */
package io.scopedttl.rocks;
