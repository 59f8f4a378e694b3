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
      <artifactId>hapax-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-posix</artifactId>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-attestation</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- For the archive's Maven repository: the sources, and what the SDK needs of this project. -->
    <profile>
      <id>release</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.3.1</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>copy-dependencies</goal>
                </goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <includeGroupIds>dev.hapax</includeGroupIds>
                  <copyPom>true</copyPom>
                  <stripVersion>true</stripVersion>
                  <overWriteSnapshots>true</overWriteSnapshots>
                  <outputDirectory>${project.build.directory}/needed</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
