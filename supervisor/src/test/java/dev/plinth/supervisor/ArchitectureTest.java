package dev.plinth.supervisor;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** The rules for modules and packages that docs/architecture.md states. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.plinth");

  @Test
  void profilesAreValuesWithNoProcessesOrNativeCalls() {
    forbid(
        "dev.plinth.profiles..", "dev.plinth.bridge..", "dev.plinth.supervisor..", "com.sun.jna..");
    noClasses()
        .that()
        .resideInAPackage("dev.plinth.profiles..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.lang\\.(Process.*|Runtime)")
        .check(CLASSES);
  }

  @Test
  void theBridgeHoldsNoPolicyAndAloneUsesJna() {
    forbid("dev.plinth.bridge..", "dev.plinth.profiles..", "dev.plinth.supervisor..");
    forbid("dev.plinth.supervisor..", "com.sun.jna..");
  }

  @Test
  void theContainmentInterfaceKnowsNoSystem() {
    forbid(
        "dev.plinth.supervisor.containment..",
        "dev.plinth.bridge..",
        "..supervisor.linux..",
        "..supervisor.broker..",
        "..supervisor.keeper..");
  }

  @Test
  void theBrokerKnowsNoNamespaces() {
    forbid("..supervisor.broker..", "..supervisor.linux..", "..supervisor.keeper..");
  }

  @Test
  void thePipelineDecidesWithoutABackend() {
    forbid(
        "..supervisor.pipeline..",
        "dev.plinth.bridge..",
        "..supervisor.linux..",
        "..supervisor.broker..",
        "..supervisor.session..");
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.plinth.(*).(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  private static void forbid(String from, String... to) {
    noClasses()
        .that()
        .resideInAPackage(from)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(to)
        .check(CLASSES);
  }
}
