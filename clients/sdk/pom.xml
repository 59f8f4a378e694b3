<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hapax</groupId>
    <artifactId>hapax</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>hapax-sdk</artifactId>
  <description>The Java client.</description>

  <dependencies>
    <!-- The prover is a role of the enclave, which the bridge can start as a process. -->
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-enclave</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-bridge</artifactId>
      <exclusions>
        <exclusion>
          <groupId>dev.hapax</groupId>
          <artifactId>hapax-blobstore</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.micrometer</groupId>
          <artifactId>micrometer-core</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-attestation</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-attestation</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
