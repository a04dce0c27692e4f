// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

/** A catalog that determines the connector of the tables that have no {@code connector} option. */
public interface ConnectorCatalog {
    String getConnectorName();
}
