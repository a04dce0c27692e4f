// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Identifies the topics, files or database table behind a Flink table, so that a reader can be
 * matched with a writer. It holds only digests, never the value of a connector option.
 */
public final class StorageLocation {
    private static final List<String> BROKER_KEYS =
            List.of("properties.bootstrap.servers", "service-url");
    private static final List<String> DATABASE_HOST_KEYS =
            List.of("url", "jdbc-url", "hostname", "fenodes");

    /** Group 1 captures the first host of an address, and group 2 the database of a JDBC URL. */
    private static final Pattern ADDRESS_PATTERN =
            Pattern.compile("(?:[\\w:]+://)?([^:/?;,]*)[^/?;]*(?:/([^?;]*))?");

    private final Set<String> nameDigests;
    private final Set<String> serverDigests;
    private final boolean topic;

    private StorageLocation(Stream<String> names, Stream<String> servers, boolean topic) {
        this.nameDigests = names.map(StorageLocation::computeDigest).collect(toSet());
        this.serverDigests =
                servers.map(server -> computeDigest(server.toLowerCase(Locale.ROOT)))
                        .collect(toSet());
        this.topic = topic;
    }

    /**
     * Returns the location of the table with the qualified name {@code identifier}. If {@code
     * options} name no topic, path or database table, only an equal definition has this location.
     */
    public static StorageLocation of(String identifier, Map<String, String> options) {
        List<String> topics = splitValues(options, List.of("topic", "topics")).collect(toList());
        if (!topics.isEmpty()) {
            return new StorageLocation(
                    topics.stream().map(name -> "topic " + name),
                    splitValues(options, BROKER_KEYS),
                    true);
        }
        String path = options.get("path");
        if (path != null) {
            return new StorageLocation(
                    Stream.of("path " + path.replaceFirst("/+$", "")), Stream.empty(), false);
        }
        String tableName = options.getOrDefault("table.identifier", options.get("table-name"));
        if (tableName != null) {
            return createDatabaseLocation(tableName, options);
        }
        // A table without a connector belongs to its catalog, whatever its other options are.
        Map<String, String> definition =
                options.containsKey("connector") ? new TreeMap<>(options) : Map.of();
        return new StorageLocation(
                Stream.of("definition " + identifier + definition), Stream.empty(), false);
    }

    private static StorageLocation createDatabaseLocation(
            String tableName, Map<String, String> options) {
        String database = options.get("database-name");
        List<String> hosts = new ArrayList<>();
        for (String key : DATABASE_HOST_KEYS) {
            Matcher address = ADDRESS_PATTERN.matcher(options.getOrDefault(key, ""));
            if (options.containsKey(key) && address.lookingAt()) {
                hosts.add(address.group(1));
                database = database == null ? address.group(2) : database;
            }
        }
        String qualifiedName = database == null ? tableName : database + "." + tableName;
        return new StorageLocation(Stream.of("table " + qualifiedName), hosts.stream(), false);
    }

    private static Stream<String> splitValues(Map<String, String> options, List<String> keys) {
        return keys.stream()
                .flatMap(key -> Arrays.stream(options.getOrDefault(key, "").split("[;,]", -1)))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }

    private static String computeDigest(String text) {
        try {
            return Base64.getEncoder()
                    .encodeToString(
                            MessageDigest.getInstance("SHA-256")
                                    .digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns true for a topic, which passes on records as written and stores no current rows. */
    public boolean isTopic() {
        return topic;
    }

    /**
     * Returns true if both locations have a name in common, on a common server if they have any.
     */
    public boolean overlapsLocation(StorageLocation other) {
        return !Collections.disjoint(nameDigests, other.nameDigests)
                && (serverDigests.equals(other.serverDigests)
                        || !Collections.disjoint(serverDigests, other.serverDigests));
    }

    /** Returns true if each topic or table of this location is in one of {@code others}. */
    public boolean isCoveredBy(List<StorageLocation> others) {
        return others.stream()
                .filter(this::overlapsLocation)
                .flatMap(other -> other.nameDigests.stream())
                .collect(toSet())
                .containsAll(nameDigests);
    }
}
