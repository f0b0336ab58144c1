<?xml version="1.0" encoding="UTF-8"?>
<!-- Lays out target/plinth and, unless -Dquick is given, packs it. Run by pom.xml. -->
<project default="archive-with-java">
  <property name="final" location="${project.build.directory}/plinth"/>
  <property name="staged" location="${final}.new"/>
  <property name="programs" location="../native-bridge/target/c"/>

  <!-- Each system as JNA names it, then as tree-sitter and jffi do. -->
  <condition property="system" value="win32"><os family="windows"/></condition>
  <condition property="system" value="darwin" else="linux"><os family="mac"/></condition>
  <condition property="system.zig" value="windows"><os family="windows"/></condition>
  <condition property="system.zig" value="macos" else="linux"><os family="mac"/></condition>
  <condition property="cpu" value="aarch64" else="x86-64"><os arch="aarch64"/></condition>
  <condition property="cpu.zig" value="aarch64" else="x86_64"><os arch="aarch64"/></condition>
  <condition property="jffi" value="Darwin" else="${cpu.zig}-Linux"><os family="mac"/></condition>

  <target name="stage">
    <delete dir="${staged}"/>
    <copy todir="${staged}"><fileset dir="src/main/dist"/></copy>
    <copy todir="${staged}/lib" flatten="true" preservelastmodified="true">
      <file file="${project.build.directory}/${project.artifactId}-${project.version}.jar"/>
      <restrict>
        <path refid="maven.runtime.classpath"/>
        <name name="*.jar"/>
        <!-- Without this jar, jffi has nothing that it could unpack into a temp folder. -->
        <not xmlns="antlib:org.apache.tools.ant.types.resources.selectors"><name name="*jffi-*-native.jar"/></not>
      </restrict>
    </copy>
    <!-- The Windows client, under a name that no release changes. -->
    <manifestclasspath property="jars" jarfile="${staged}/lib/plinth.jar">
      <classpath><fileset dir="${staged}/lib" includes="*.jar"/></classpath>
    </manifestclasspath>
    <jar destfile="${staged}/lib/plinth.jar">
      <manifest>
        <attribute name="Main-Class" value="dev.plinth.supervisor.daemon.windows.WindowsClient"/>
        <attribute name="Class-Path" value="${jars}"/>
        <attribute name="Enable-Native-Access" value="ALL-UNNAMED"/>
      </manifest>
    </jar>
    <unzip dest="${staged}/lib/native">
      <fileset dir="${staged}/lib" includes="jna-*.jar"/>
      <patternset includes="com/sun/jna/${system}-${cpu}/*"/>
      <flattenmapper/>
    </unzip>
    <unzip dest="${staged}/lib/native">
      <fileset dir="${staged}/lib" includes="tree-sitter*.jar"/>
      <patternset includes="lib/${cpu.zig}-${system.zig}*"/>
    </unzip>
    <unzip dest="${staged}/lib/native">
      <restrict>
        <path refid="maven.runtime.classpath"/>
        <name name="*jffi-*-native.jar"/>
      </restrict>
      <patternset includes="jni/${jffi}/*"/>
      <flattenmapper/>
    </unzip>
    <copy todir="${staged}">
      <fileset dir="${programs}" includes="plinth-*" erroronmissingdir="false"/>
      <firstmatchmapper>
        <globmapper from="plinth-client" to="bin/plinth"/>
        <globmapper from="*" to="libexec/*"/>
      </firstmatchmapper>
    </copy>
    <!-- The JVM that built Plinth is as trustworthy as the build. The archive leaves this out. -->
    <echo file="${staged}/lib/built-with" message="${java.home}" encoding="UTF-8"/>
    <chmod perm="644"><fileset dir="${staged}"/></chmod>
    <chmod perm="755" type="both">
      <dirset dir="${staged}"/>
      <fileset dir="${staged}" includes="bin/plinth,libexec/*"/>
    </chmod>
  </target>

  <!-- No file is rewritten in place, so a running supervisor keeps the ones it has open. -->
  <target name="install" depends="stage">
    <delete dir="${final}.old"/>
    <move file="${final}" tofile="${final}.old" failonerror="false" quiet="true"/>
    <move file="${staged}" tofile="${final}"/>
    <delete dir="${final}.old" failonerror="false"/>
  </target>

  <target name="archive" depends="install" unless="quick">
    <property name="folder" value="plinth-${project.version}"/>
    <tar destfile="${project.build.directory}/${folder}-${system.zig}-${cpu.zig}.tar.gz"
         compression="gzip" longfile="posix">
      <tarfileset dir="${final}" prefix="${folder}" excludes="bin/plinth,libexec/*,lib/built-with"/>
      <tarfileset dir="${final}" prefix="${folder}" includes="bin/plinth,libexec/*" filemode="755"/>
      <tarfileset dir=".." prefix="${folder}" includes="*.md,LICENSE*,docs/**"/>
    </tar>
  </target>

  <target name="archive-with-java" depends="archive" unless="quick">
    <property name="bundle" location="${project.build.directory}/bundle"/>
    <property name="platform" value="${system.zig}-${cpu.zig}.tar.gz"/>
    <delete dir="${bundle}"/>
    <mkdir dir="${bundle}"/>
    <exec executable="tar" osfamily="unix" dir="${bundle}" failonerror="true">
      <arg value="-xzf"/>
      <arg value="../${folder}-${platform}"/>
    </exec>
    <exec executable="sh" osfamily="unix" failonerror="true">
      <arg file="bundle-java"/>
      <arg value="${java.home}"/>
      <arg file="${bundle}/${folder}"/>
      <arg file="${project.build.directory}/plinth-with-java-${project.version}-${platform}"/>
    </exec>
    <delete dir="${bundle}"/>
  </target>
</project>
