<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.plinth</groupId>
    <artifactId>plinth-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>plinth-api</artifactId>
  <description>The Java API: a client of an installed Plinth.</description>

  <dependencies>
    <dependency>
      <groupId>dev.plinth</groupId>
      <artifactId>plinth-profiles</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <!-- The API uses only OsText, and reads no profile. -->
        <exclusion>
          <groupId>org.tomlj</groupId>
          <artifactId>tomlj</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>${archunit.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
