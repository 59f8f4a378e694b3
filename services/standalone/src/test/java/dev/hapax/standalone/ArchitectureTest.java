package dev.hapax.standalone;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may import what. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("-tests.jar"))
          .withImportOption(new ImportOption.DoNotIncludeTests())
          // These are protobuf's generated classes, which take most of the time to import.
          .withImportOption(
              location -> !location.matches(Pattern.compile(".*/hapax/protocol/[a-z]+/.*")))
          .importPackages("dev.hapax");

  private static final String SDK = "dev.hapax.sdk";
  private static final String[] TRUSTED =
      ours("enclave", "protocol", "crypto", "chunking", "attestation");

  /** The enclave's own process entry, and what talks to the attestation device. */
  private static final String[] TRUSTED_EDGE =
      ours("enclave.launch", "attestation.sgx", "attestation.collateral");

  @ParameterizedTest
  @ValueSource(strings = {"ingest", "dedup", "catalog", "keymgr", "upkeep"})
  void onlyStandaloneImportsAService(String service) {
    assertImportedOnlyBy(ours(service), ours(service, "standalone"));
  }

  @Test
  void noImportRunsUpwardsInIngest() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("program")
        .definedBy("dev.hapax.ingest")
        .layer("fronts")
        .definedBy(ours("ingest.front"))
        .layer("operations")
        .definedBy(ours("ingest.operations"))
        .layer("cluster")
        .definedBy(ours("cluster"))
        .whereLayer("program")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("fronts")
        .mayOnlyBeAccessedByLayers("program")
        .whereLayer("operations")
        .mayOnlyBeAccessedByLayers("program", "fronts")
        .check(CLASSES);
    classes()
        .that()
        .resideInAPackage("dev.hapax.ingest.*..")
        .should()
        .resideInAnyPackage(ours("ingest.front", "ingest.operations"))
        .check(CLASSES);
  }

  /**
   * The SDK's documented names put its entry points and the values that they pass into one package.
   * Its internals lie between those two, so each half counts as a package.
   */
  @Test
  void noPackagesFormACycle() {
    SliceAssignment packages =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            String name = type.getPackageName();
            return SliceIdentifier.of(
                name, name.equals(SDK) && !isEntryPoint(type) ? "values" : "");
          }

          @Override
          public String getDescription() {
            return "packages";
          }
        };
    slices().assignedFrom(packages).should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlyWhatStartsTheEnclaveImportsIt() {
    assertImportedOnlyBy(ours("enclave"), ours("enclave", "host", "sdk.prover", "lab"));
  }

  @Test
  void nothingImportsStandalone() {
    assertImportedOnlyBy(ours("standalone"), ours("standalone"));
  }

  @Test
  void onlyIngestImportsSpring() {
    assertImportedOnlyBy(new String[] {"org.springframework.."}, ours("ingest"));
  }

  @Test
  void onlyOnePackageAndTheBrokersUseKafkasInternals() {
    assertImportedOnlyBy(
        new String[] {"org.apache.kafka..internals..", "kafka.."},
        ours("messaging.internals", "standalone"));
  }

  /** A list of what is allowed also keeps out the library that nobody has thought of yet. */
  @Test
  void trustedCodeUsesNoOtherLibrary() {
    noClasses()
        .that()
        .resideInAnyPackage(TRUSTED)
        .and()
        .resideOutsideOfPackages(TRUSTED_EDGE)
        .should()
        .dependOnClassesThat(
            resideOutsideOfPackages(TRUSTED)
                .and(
                    resideOutsideOfPackages(
                        "java..",
                        "javax.crypto..",
                        "com.google.protobuf..",
                        "com.github.luben.zstd..",
                        "org.bouncycastle..",
                        "tools.jackson.core..",
                        "org.jspecify..")))
        .check(CLASSES);
  }

  @Test
  void trustedCodeTouchesNoFileNetworkOrLog() {
    noClasses()
        .that()
        .resideInAnyPackage(TRUSTED)
        .and()
        .resideOutsideOfPackages(TRUSTED_EDGE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.net..",
            "java.nio.file..",
            "java.nio.channels..",
            "java.util.logging..",
            "java.sql..",
            "java.rmi..")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.io\\.(File.*|RandomAccessFile|Print.*|Console)|java\\.lang\\.(Process.*|IO|System\\$Logger.*)")
        .check(CLASSES);
  }

  @Test
  void shardAndCatalogLogicKnowNoKafka() {
    noClasses()
        .that()
        .resideInAnyPackage(ours("dedup.shard", "catalog", "messaging.state"))
        .and()
        .haveNameNotMatching(".*\\.Catalog(Service|Program)")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.kafka..",
            "kafka..",
            "org.rocksdb..",
            "dev.hapax.messaging.streams..",
            "dev.hapax.messaging.internals..")
        .check(CLASSES);
  }

  private static boolean isEntryPoint(JavaClass type) {
    return type.getTransitiveDependenciesFromSelf().stream()
        .anyMatch(it -> it.getTargetClass().getPackageName().startsWith(SDK + "."));
  }

  private static void assertImportedOnlyBy(String[] imported, String[] importers) {
    noClasses()
        .that()
        .resideOutsideOfPackages(importers)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(imported)
        .check(CLASSES);
  }

  private static String[] ours(String... packages) {
    return Stream.of(packages).map(it -> "dev.hapax." + it + "..").toArray(String[]::new);
  }
}
