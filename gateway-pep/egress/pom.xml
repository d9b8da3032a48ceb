<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sluice-egress</artifactId>
  <description>The egress gateway.</description>

  <dependencies>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-proxy</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.seancfoley</groupId>
      <artifactId>ipaddress</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-protobuf</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
    </dependency>
    <!-- The local proxy is tested here, against the real gateway. -->
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-forward</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-pep-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.apache.maven.plugins</groupId>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <excludes>
                <exclude>org.apache.kafka:*:*:jar:compile</exclude>
                <exclude>org.apache.kafka:*:*:jar:runtime</exclude>
                <exclude>org.rocksdb:*:*:jar:compile</exclude>
                <exclude>org.rocksdb:*:*:jar:runtime</exclude>
              </excludes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>bounded-memory</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <id>jdk-tls-and-nio</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>portable</groups>
              <reportNameSuffix>portable</reportNameSuffix>
              <systemPropertyVariables>
                <io.netty.transport.noNative>true</io.netty.transport.noNative>
                <io.netty.handler.ssl.noOpenSsl>true</io.netty.handler.ssl.noOpenSsl>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>bounded-memory</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>bounded-memory</groups>
              <!-- With the optimizing compiler, since only it gives the test's TLS client hardware AES. -->
              <argLine>-Xmx128m -XX:MaxDirectMemorySize=64m -XX:+UseSerialGC ${test.access}</argLine>
              <systemPropertyVariables>
                <io.netty.leakDetection.acquireAndReleaseOnly>true</io.netty.leakDetection.acquireAndReleaseOnly>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
