<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>sluice-integration-tests</artifactId>
  <description>End-to-end tests and benchmarks.</description>

  <dependencies>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-publisher</artifactId>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-ingress</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-standin</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-pep-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- java-control-plane, which the benchmarks run beside the edge. -->
    <dependency>
      <groupId>io.envoyproxy.controlplane</groupId>
      <artifactId>server</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- The examples have a POM of their own, as a user's project would. Here they are linted and run. -->
    <sourceDirectory>../examples/java/src/main/java</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- `make interop` names these with -Dtest, which overrides the exclusion. -->
          <excludes>
            <exclude>io/sluice/interop/**</exclude>
            <exclude>**/*$*</exclude>
          </excludes>
          <!-- These tests spend much of their time waiting for Kafka's timeouts. -->
          <forkCount>2</forkCount>
          <systemPropertyVariables>
            <sluice.test.fork>$${surefire.forkNumber}</sluice.test.fork>
            <sluice.home>${maven.multiModuleProjectDirectory}</sluice.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <!-- The Makefile runs the benchmarks on this class path. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
