// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.scopedttl.cli.cluster.EmbeddedCluster;
import io.scopedttl.cli.metrics.ExpiryReporter;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.flink.configuration.RestOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code --cluster} through a TLS reverse proxy on loopback that serves a path prefix. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ClusterAddressIT {
    private static final String HOST = "127.0.0.1";
    private static final String PREFIX = "/proxy/app";
    private static final String PASSWORD = "password";

    @TempDir Path directory;

    @Test
    void runsAndAdvisesThroughProxyOfVendorBuild() throws Exception {
        Path keyStore = directory.resolve("keystore.p12");
        Path script =
                CommandResult.writeFile(
                        directory.resolve("job.sql"),
                        RunAdviseIT.TABLES.replace("21599", "9") + RunAdviseIT.COUNT_QUERY);
        HttpsServer proxy = HttpsServer.create(new InetSocketAddress(HOST, 0), 0);
        proxy.setHttpsConfigurator(new HttpsConfigurator(createSslContext(keyStore)));
        proxy.start();
        try (EmbeddedCluster cluster = new EmbeddedCluster(Map.of(), new ExpiryReporter())) {
            int port = cluster.createClientConfiguration(Map.of()).get(RestOptions.PORT);
            proxy.createContext(PREFIX + "/v1/", exchange -> forwardRequest(exchange, port));
            String address = "https://" + HOST + ":" + proxy.getAddress().getPort() + PREFIX;
            List<Object> arguments =
                    List.of(
                            script,
                            "--cluster=" + address + "/#/overview",
                            "-Dsecurity.ssl.rest.truststore=" + keyStore,
                            "-Dsecurity.ssl.rest.truststore-password=" + PASSWORD,
                            "-Drest.retry.max-attempts=0");

            CommandResult run = runCommand("run", arguments);
            assertThat(run.exitCode()).as(run.err()).isZero();
            assertThat(runCommand("advise", arguments).err()).contains("has ended as FINISHED");
            assertThat(runCommand("advise", arguments.subList(0, 2)).err())
                    .as("an untrusted certificate")
                    .contains("No Flink cluster answers at " + address);
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void rejectsMalformedAddress() {
        for (String address :
                List.of("%s", "ftp://%s:1", "https://user@%s", "%s:1/?a=b", "%s:70000")) {
            assertThat(
                            runCommand(
                                            "advise",
                                            List.of(
                                                    "job.sql",
                                                    "--cluster=" + address.formatted(HOST)))
                                    .err())
                    .contains("write HOST:PORT");
        }
    }

    private static CommandResult runCommand(String command, List<Object> arguments) {
        return CommandResult.runCommand(
                Stream.concat(Stream.of(command), arguments.stream()).toArray());
    }

    private static SSLContext createSslContext(Path keyStore) throws Exception {
        Process keytool =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "keytool")
                                        .toString(),
                                "-genkeypair",
                                "-keyalg",
                                "RSA",
                                "-keysize",
                                "2048",
                                "-dname",
                                "CN=" + HOST,
                                "-ext",
                                "san=ip:" + HOST,
                                "-keystore",
                                keyStore.toString(),
                                "-storepass",
                                PASSWORD)
                        .start();
        assertThat(keytool.waitFor()).isZero();
        KeyManagerFactory keys =
                KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray()),
                PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }

    /**
     * Forwards a request to {@code port}, and adds a suffix to the Flink version in the response.
     */
    private static void forwardRequest(HttpExchange exchange, int port) throws IOException {
        String path = exchange.getRequestURI().toString().substring(PREFIX.length());
        HttpURLConnection request =
                (HttpURLConnection)
                        URI.create("http://" + HOST + ":" + port + path)
                                .toURL()
                                .openConnection(Proxy.NO_PROXY);
        if (exchange.getRequestMethod().equals("POST")) {
            request.setDoOutput(true);
            request.setRequestProperty(
                    "Content-Type", exchange.getRequestHeaders().getFirst("Content-Type"));
            exchange.getRequestBody().transferTo(request.getOutputStream());
        }
        int status = request.getResponseCode();
        try (exchange;
                InputStream response =
                        status < HttpURLConnection.HTTP_BAD_REQUEST
                                ? request.getInputStream()
                                : request.getErrorStream()) {
            byte[] body =
                    new String(response.readAllBytes(), StandardCharsets.UTF_8)
                            .replaceFirst("(\"flink-version\":\"[^\"]+)", "$1-vendor2")
                            .getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
