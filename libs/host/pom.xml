<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hapax</groupId>
    <artifactId>hapax</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>hapax-host</artifactId>
  <description>What a server's process needs around its service: flags, logs, TLS, probes and its enclave.</description>

  <dependencies>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-bridge</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-messaging</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-enclave</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>jul-to-slf4j</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-tls</artifactId>
    </dependency>
  </dependencies>
</project>
