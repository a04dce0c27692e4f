<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.scopedttl</groupId>
    <artifactId>scoped-ttl-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>scoped-ttl</artifactId>
  <description>The plug-in jar: service-loader entry, Java API and script runner</description>

  <dependencies>
    <!-- Optional, because they are bundled: a user's build needs this one jar. -->
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-parser</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-report</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-runtime</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.scopedttl</groupId>
      <artifactId>scoped-ttl-planner-rules</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>scoped-ttl</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the shaded jar, and keep its old classes. -->
          <forceCreation>true</forceCreation>
          <archive>
            <manifest>
              <mainClass>io.scopedttl.ScriptRunner</mainClass>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>io.scopedttl:*</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>io.scopedttl:scoped-ttl-*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
