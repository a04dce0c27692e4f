// SPDX-License-Identifier: Apache-2.0
/** Defines the supported Flink versions and the capabilities that differ between them. */
package io.scopedttl.release;
