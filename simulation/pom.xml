<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hapax</groupId>
    <artifactId>hapax</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>hapax-simulation</artifactId>
  <description>Runs the real services on one thread, over a seeded clock, log and disk.</description>

  <dependencies>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-keymgr</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-dedup</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-catalog</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-ingest</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.hapax</groupId>
      <artifactId>hapax-upkeep</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <!-- The log's contract comes as source: a test-jar is missing when tests are skipped. -->
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../libs/messaging/src/test/java/dev/hapax/messaging/contract</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- JUnit must find the extension that makes SecureRandom follow a seed. -->
          <argLine>"@${project.basedir}/jvm-flags.txt" -Djunit.jupiter.extensions.autodetection.enabled=true</argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
