// SPDX-License-Identifier: Apache-2.0
/** The public Java API, which sets retentions from the Table API, and plans and runs scripts. */
package io.scopedttl;
