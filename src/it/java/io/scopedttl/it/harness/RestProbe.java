// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.harness;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;

/** Polls the REST endpoint of a Flink process until it responds with status 200. */
final class RestProbe {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private RestProbe() {}

    static void awaitResponse(ChildProcess server, int port, String path) throws Exception {
        URI address = URI.create("http://" + Testbed.HOST + ":" + port + path);
        server.awaitCondition(address + " answers", () -> isResponding(address));
    }

    private static boolean isResponding(URI address) throws InterruptedException {
        HttpRequest request =
                HttpRequest.newBuilder(address).timeout(Duration.ofSeconds(30)).build();
        try {
            return CLIENT.send(request, BodyHandlers.discarding()).statusCode() == 200;
        } catch (IOException unavailable) {
            return false;
        }
    }
}
