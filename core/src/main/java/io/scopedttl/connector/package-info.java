// SPDX-License-Identifier: Apache-2.0
/** Describes the well-known connectors, for the code that plans or compares jobs without them. */
package io.scopedttl.connector;
