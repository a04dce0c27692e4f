// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.rest;

import java.io.Serializable;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.util.NetUtils;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * The address of a cluster's REST API.
 *
 * @param url the host, the port, and a path prefix without a trailing slash
 * @param hasScheme false if the user gave no scheme, so that Flink's options decide on TLS
 */
public record ClusterAddress(URL url, boolean hasScheme) implements Serializable {
    /** Not all supported Flink versions have a constant for this option. */
    private static final String VERIFY_HOSTNAME_KEY = "security.ssl.rest.verify-hostname";

    /** Returns {@code options}, overridden by those that direct Flink's client to this address. */
    public Map<String, String> applyToOptions(Map<String, String> options) {
        Map<String, String> merged = new HashMap<>(options);
        merged.put(RestOptions.ADDRESS.key(), url.getHost());
        merged.put(RestOptions.PORT.key(), String.valueOf(url.getPort()));
        boolean usesTls = url.getProtocol().equals("https");
        if (hasScheme) {
            merged.put(SecurityOptions.SSL_REST_ENABLED.key(), String.valueOf(usesTls));
        }
        // The JDK's truststore accepts any public certificate, so only the host name identifies
        // the server.
        if (usesTls
                && !merged.containsKey(SecurityOptions.SSL_REST_TRUSTSTORE.key())
                && !merged.containsKey(SecurityOptions.SSL_TRUSTSTORE.key())) {
            merged.putIfAbsent(VERIFY_HOSTNAME_KEY, "true");
        }
        if (!url.getPath().isEmpty()) {
            // RestClusterClient reads the first option, and RestClient the second.
            merged.put(RestOptions.PATH.key(), url.getPath());
            merged.put(RestOptions.URL_PREFIX.key(), url.getPath() + "/");
        }
        return merged;
    }

    @Override
    public String toString() {
        return hasScheme ? url.toString() : url.getAuthority() + url.getPath();
    }

    /** Parses {@code HOST:PORT[/PATH]} or {@code http[s]://HOST[:PORT][/PATH]}. */
    public static final class Converter implements ITypeConverter<ClusterAddress> {
        @Override
        public ClusterAddress convert(String text) {
            boolean hasScheme = text.contains("://");
            try {
                URL url = URI.create((hasScheme ? "" : "http://") + text.strip()).toURL();
                String scheme = url.getProtocol().toLowerCase(Locale.ROOT);
                int port = url.getPort() < 0 && hasScheme ? url.getDefaultPort() : url.getPort();
                if (!scheme.matches("https?")
                        || url.getHost().isEmpty()
                        || !NetUtils.isValidClientPort(port)
                        || url.getUserInfo() != null
                        || url.getQuery() != null) {
                    throw createSyntaxError();
                }
                String path = StringUtils.stripEnd(url.getPath(), "/");
                return new ClusterAddress(
                        URI.create(scheme + "://" + url.getHost() + ":" + port + path).toURL(),
                        hasScheme);
            } catch (IllegalArgumentException | MalformedURLException _) {
                throw createSyntaxError();
            }
        }

        private static TypeConversionException createSyntaxError() {
            return new TypeConversionException(
                    "write HOST:PORT, such as localhost:8081, or a URL without a user or a query, such as https://host:8443/proxy/app");
        }
    }
}
