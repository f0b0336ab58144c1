package dev.plinth.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SurfaceTest {
  @Test
  void noPublicSignatureNamesAnInternalType() {
    Set<String> packages =
        new ClassFileImporter()
            .importPackages("dev.plinth.api").stream()
                .filter(SurfaceTest::isPublic)
                .flatMap(type -> type.getMembers().stream())
                .filter(SurfaceTest::isPublic)
                .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                .map(JavaClass::getPackageName)
                .filter(name -> !name.startsWith("java."))
                .collect(Collectors.toSet());

    assertThat(packages).containsExactly("dev.plinth.api");
  }

  private static boolean isPublic(HasModifiers thing) {
    return thing.getModifiers().contains(JavaModifier.PUBLIC);
  }
}
