<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hapax</groupId>
    <artifactId>hapax-services</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>hapax-ingest</artifactId>
  <description>The stateless HTTP front.</description>

  <properties>
    <main.class>dev.hapax.ingest.IngestProgram</main.class>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-cluster</artifactId>
    </dependency>
    <!-- It runs in ingest's process, which finds it through ServiceLoader. -->
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-upkeep</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-s3</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-console</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-reactor-netty</artifactId>
      <exclusions>
        <exclusion>
          <groupId>io.projectreactor.netty</groupId>
          <artifactId>reactor-netty-quic</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>netty-codec-native-quic</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
    </dependency>
    <dependency>
      <groupId>com.bucket4j</groupId>
      <artifactId>bucket4j_jdk17-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.nimbusds</groupId>
      <artifactId>nimbus-jose-jwt</artifactId>
    </dependency>
  </dependencies>
</project>
