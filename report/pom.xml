<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.scopedttl</groupId>
    <artifactId>scoped-ttl-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>scoped-ttl-report</artifactId>
  <description>The retention report: its model, checks, text and JSON forms, and differences</description>

  <properties>
    <maven.compiler.release>${cluster.java.release}</maven.compiler.release>
    <coverage.minimum>0.80</coverage.minimum>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-parser</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-core</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-shaded-jackson</artifactId>
      <version>${flink-shaded-jackson.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <version>${commons-io.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-lang3</artifactId>
      <version>${commons-lang3.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.google.auto.service</groupId>
      <artifactId>auto-service-annotations</artifactId>
      <version>${auto-service.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-common</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <!-- Generates the service file that lists each class annotated with @AutoService(Check.class). -->
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.auto.service</groupId>
                  <artifactId>auto-service</artifactId>
                  <version>${auto-service.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
