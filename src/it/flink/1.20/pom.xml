<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.scopedttl</groupId>
    <artifactId>scoped-ttl-test-flink</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>scoped-ttl-test-flink-1.20</artifactId>
  <packaging>pom</packaging>

  <properties>
    <flink.version>1.20.3</flink.version>
  </properties>
</project>
