<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.scopedttl</groupId>
    <artifactId>scoped-ttl-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>scoped-ttl-planner-rules</artifactId>
  <description>The rewrite pass</description>

  <properties>
    <maven.compiler.release>${cluster.java.release}</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-parser</artifactId>
    </dependency>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-report</artifactId>
    </dependency>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-planner_2.12</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- After the planner, whose patched copy of Calcite must win. -->
    <dependency>
      <groupId>org.apache.calcite</groupId>
      <artifactId>calcite-core</artifactId>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- Calcite's class files name these annotations, and javac warns without them. -->
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apiguardian</groupId>
      <artifactId>apiguardian-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
