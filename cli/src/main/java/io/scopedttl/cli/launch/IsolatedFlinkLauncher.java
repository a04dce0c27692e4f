// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import com.github.difflib.DiffUtils;
import io.scopedttl.ScriptPlanner;
import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.jline.utils.Signals;
import org.slf4j.impl.StaticLoggerBinder;
import picocli.CommandLine;

/**
 * Executes the command or a task in an isolated class loader that has the selected Flink instead of
 * the built-in one.
 */
public final class IsolatedFlinkLauncher {
    /**
     * Class loaders by Flink jars, cached because the old and new scripts of a diff may use the
     * same Flink.
     */
    private static final Map<List<Path>, ClassLoader> CLASS_LOADERS = new HashMap<>();

    private IsolatedFlinkLauncher() {}

    /**
     * Invokes {@code executeOnThisFlink} of {@code mainClass} on {@code flinkJars}, and returns its
     * exit code.
     */
    public static int executeCommand(
            Class<?> mainClass,
            List<Path> flinkJars,
            PrintWriter out,
            PrintWriter err,
            List<String> arguments)
            throws IOException, ReflectiveOperationException {
        ClassLoader loader = getClassLoader(flinkJars);
        try (var _ = TemporaryClassLoaderContext.of(loader)) {
            return (Integer)
                    loader.loadClass(mainClass.getName())
                            .getMethod(
                                    "executeOnThisFlink",
                                    PrintWriter.class,
                                    PrintWriter.class,
                                    String[].class)
                            .invoke(null, out, err, arguments.toArray(String[]::new));
        }
    }

    /**
     * Executes {@code task} on {@code flinkJars}, and returns its result.
     *
     * @throws UserErrorException with the formatted failure, if {@code task} throws an exception
     */
    public static <T extends Serializable> T executeTask(List<Path> flinkJars, FlinkTask<T> task)
            throws IOException, ReflectiveOperationException {
        byte[] serializedTask = InstantiationUtil.serializeObject(task);
        ClassLoader loader = getClassLoader(flinkJars);
        try (var _ = TemporaryClassLoaderContext.of(loader)) {
            Object serializedResult =
                    loader.loadClass(IsolatedFlinkLauncher.class.getName())
                            .getMethod("executeSerializedTask", byte[].class)
                            .invoke(null, serializedTask);
            return InstantiationUtil.deserializeObject(
                    (byte[]) serializedResult, FlinkTask.class.getClassLoader());
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof ExecutionException failure) {
                throw new UserErrorException(String.valueOf(failure.getMessage()));
            }
            throw e;
        }
    }

    /**
     * The entry point of {@link #executeTask} in the isolated class loader. A failure is formatted
     * here, because the two class loaders share only the JDK's types.
     */
    public static byte[] executeSerializedTask(byte[] serializedTask) throws ExecutionException {
        try {
            FlinkTask<?> task =
                    InstantiationUtil.deserializeObject(
                            serializedTask, FlinkTask.class.getClassLoader());
            return InstantiationUtil.serializeObject(task.execute());
        } catch (Exception e) {
            throw new ExecutionException(ErrorFormatter.formatFailure(e), e);
        }
    }

    private static synchronized ClassLoader getClassLoader(List<Path> flinkJars)
            throws IOException {
        ClassLoader loader = CLASS_LOADERS.get(flinkJars);
        if (loader == null) {
            List<URL> urls = new ArrayList<>();
            for (Path jar : buildClassPath(flinkJars)) {
                urls.add(jar.toUri().toURL());
            }

            loader =
                    new URLClassLoader(
                            urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
            CLASS_LOADERS.put(flinkJars, loader);
        }
        return loader;
    }

    /**
     * Returns the command's own jars followed by {@code flinkJars}, so that they take precedence
     * over a plug-in or logger in a distribution's lib/.
     */
    static List<Path> buildClassPath(List<Path> flinkJars) {
        List<Class<?>> types =
                List.of(
                        IsolatedFlinkLauncher.class,
                        ScriptPlanner.class,
                        CommandLine.class,
                        DiffUtils.class,
                        Signals.class,
                        StaticLoggerBinder.class);
        return Stream.concat(
                        types.stream().map(IsolatedFlinkLauncher::getJarPath), flinkJars.stream())
                .toList();
    }

    private static Path getJarPath(Class<?> type) {
        URL location = type.getProtectionDomain().getCodeSource().getLocation();
        return Path.of(URI.create(location.toString()));
    }
}
