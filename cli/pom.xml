<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.scopedttl</groupId>
    <artifactId>scoped-ttl-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>scoped-ttl-cli</artifactId>
  <description>The scoped-ttl command</description>

  <dependencies>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
