// SPDX-License-Identifier: Apache-2.0
/** Tests the example in examples/warehouse from its first check to two weeks of operation. */
package io.scopedttl.warehouse;
