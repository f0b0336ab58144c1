package dev.plinth.supervisor;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules for modules and packages that docs/architecture.md states. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.plinth");

  /** The supervisor's packages, from the top down. */
  private static final List<String> LAYERS =
      List.of(
          "daemon",
          "cli",
          "agents",
          "session",
          "features",
          "pipeline",
          "approval",
          "ledger",
          "workspace",
          "sandbox",
          "base");

  @Test
  void eachLayerUsesOnlyThoseBelowIt() {
    for (int i = 1; i < LAYERS.size(); i++) {
      forbid(layer(LAYERS.get(i)), layers(LAYERS.subList(0, i)));
    }
    classes()
        .that()
        .resideInAPackage("dev.plinth.supervisor..")
        .should()
        .resideInAnyPackage(layers(LAYERS))
        .check(CLASSES);
  }

  @Test
  void theSandboxUsesOnlyTheBaseAndNoLibraryButLogging() {
    allow(
        layer("sandbox"),
        layer("sandbox"),
        layer("base"),
        "dev.plinth.profiles..",
        "dev.plinth.bridge..",
        "org.slf4j..");
  }

  @Test
  void theBrokerKnowsNoNamespaces() {
    allow(
        layer("sandbox.broker"),
        layer("sandbox.broker"),
        "dev.plinth.supervisor.sandbox",
        layer("base"),
        "dev.plinth.profiles..",
        "dev.plinth.bridge..",
        "org.slf4j..");
  }

  @Test
  void theSandboxInterfaceKnowsNoSystem() {
    allow(
        "dev.plinth.supervisor.sandbox",
        "dev.plinth.supervisor.sandbox",
        "dev.plinth.supervisor.base",
        "dev.plinth.profiles..");
  }

  @Test
  void theFloorUsesOnlyPathsAndTheProfile() {
    allow(
        "dev.plinth.profiles.floor",
        "dev.plinth.profiles.floor",
        "dev.plinth.profiles.paths",
        "dev.plinth.profiles");
    allow("dev.plinth.profiles.paths", "dev.plinth.profiles.paths", "dev.plinth.profiles");
  }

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
    forbid("dev.plinth.supervisor..", "com.sun.jna..", "jnr..");
  }

  @Test
  void thePipelineDecidesWithoutABackend() {
    forbid(layer("pipeline"), "dev.plinth.bridge..", "dev.plinth.supervisor.sandbox.*..");
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.plinth.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void noTwoClassesShareAName() {
    Stream<String> names =
        CLASSES.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName);
    assertThat(names.filter(name -> !name.equals("package-info"))).doesNotHaveDuplicates();
  }

  @Test
  void onlyAnAdmittedCommandOrAProbeIsLaunched() {
    assertThat(callersOfLaunch("admitted")).containsExactly("CommandLauncher");
    assertThat(callersOfLaunch("probe")).isSubsetOf("TierProbe", "SeatbeltProbe", "TrialHome");
  }

  private static Stream<String> callersOfLaunch(String method) {
    return CLASSES.get("dev.plinth.supervisor.sandbox.Launch").getMethodCallsToSelf().stream()
        .filter(call -> call.getName().equals(method))
        .map(call -> call.getOriginOwner().getSimpleName())
        .distinct();
  }

  private static String layer(String name) {
    return "dev.plinth.supervisor." + name + "..";
  }

  private static String[] layers(List<String> names) {
    return names.stream().map(ArchitectureTest::layer).toArray(String[]::new);
  }

  private static void allow(String from, String... to) {
    String[] allowed =
        Stream.concat(Stream.of("java..", "org.jspecify..", ""), Stream.of(to))
            .toArray(String[]::new);
    classes()
        .that()
        .resideInAPackage(from)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed)
        .check(CLASSES);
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
