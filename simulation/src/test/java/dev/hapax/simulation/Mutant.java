package dev.hapax.simulation;

import dev.hapax.simulation.world.Scheduler;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * The services and the simulation, loaded a second time with some classes compiled from edited
 * source.
 */
final class Mutant extends ClassLoader {
  /** Tests run in their module's folder. */
  private static final Path REPOSITORY = Path.of("..");

  /** The rest is shared, and so stays compiled: it refers to none of these. */
  private static final List<String> LOADED_AGAIN =
      Stream.of(
              "enclave",
              "blobstore",
              "bridge",
              "catalog",
              "cluster",
              "upkeep",
              "dedup",
              "ingest",
              "keymgr",
              "simulation")
          .map(name -> "dev.hapax." + name + ".")
          .toList();

  private final Path folder;

  Mutant(List<Mutation.Edit> edits, Path folder) throws IOException {
    super(Mutant.class.getClassLoader());
    this.folder = folder;
    Set<String> sources = new TreeSet<>();
    for (Mutation.Edit edit : edits) {
      sources.add(apply(edit).toString());
    }
    if (!sources.isEmpty()) {
      compile(sources);
    }
  }

  /** Empty if the seed passes. */
  Optional<AssertionError> failureOf(long seed) throws ReflectiveOperationException {
    try {
      loadClass(Simulation.class.getName()).getMethod("check", long.class).invoke(null, seed);
      return Optional.empty();
    } catch (InvocationTargetException e) {
      // A mutant that does not link proves nothing.
      if (e.getCause() instanceof AssertionError failure && !stemsFromLinkage(failure)) {
        return Optional.of(failure);
      }
      throw e;
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (LOADED_AGAIN.stream().noneMatch(name::startsWith)
        || name.startsWith(Scheduler.class.getPackageName())) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    String file = name.replace('.', '/') + ".class";
    Path edited = folder.resolve(file);
    try (InputStream input =
        Files.exists(edited)
            ? Files.newInputStream(edited)
            : getParent().getResourceAsStream(file)) {
      if (input == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = input.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private Path apply(Mutation.Edit edit) throws IOException {
    Path original;
    try (Stream<Path> files =
        Files.walk(REPOSITORY.resolve(edit.module()).resolve("src/main/java"))) {
      original =
          files
              .filter(it -> it.endsWith(edit.className() + ".java"))
              .findFirst()
              .orElseThrow(() -> new AssertionError("there is no class for " + edit));
    }
    Path copy = folder.resolve(original.getFileName());
    String source = Files.readString(Files.exists(copy) ? copy : original);
    int at = source.indexOf(edit.text());
    Run.check(
        at >= 0 && at == source.lastIndexOf(edit.text()),
        "%s must have \"%s\" exactly once; update the mutation",
        original,
        edit.text());
    return Files.writeString(copy, source.replace(edit.text(), edit.replacement()));
  }

  private void compile(Set<String> sources) {
    Stream<String> options =
        Stream.of(
            "-proc:none", "-d", folder.toString(), "-cp", System.getProperty("java.class.path"));
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, Stream.concat(options, sources.stream()).toArray(String[]::new));
    Run.check(status == 0, "%s did not compile", sources);
  }

  private static boolean stemsFromLinkage(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(LinkageError.class::isInstance);
  }
}
