<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.scopedttl</groupId>
    <artifactId>scoped-ttl-test-flink</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>scoped-ttl-test-flink-2.1</artifactId>
  <packaging>pom</packaging>

  <properties>
    <flink.version>2.1.1</flink.version>
  </properties>
</project>
