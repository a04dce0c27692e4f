// SPDX-License-Identifier: Apache-2.0
/** Reads jobs and their metrics from Flink's REST API. */
package io.scopedttl.cli.rest;
