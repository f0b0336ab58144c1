<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.plinth</groupId>
    <artifactId>plinth-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>plinth-profiles</artifactId>
  <description>Policy as values: profiles, the floor, rules and the command catalogue.</description>

  <dependencies>
    <dependency>
      <groupId>org.tomlj</groupId>
      <artifactId>tomlj</artifactId>
      <version>${tomlj.version}</version>
    </dependency>
  </dependencies>
</project>
