package dev.hapax.standalone.surface;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The public types and members that a Java program compiles and links against. */
final class JavaSurface {
  private final Surface surface = new Surface();
  private final String prefix;

  private JavaSurface(String prefix) {
    this.prefix = prefix;
  }

  /** Without the packages below it. */
  static Surface ofPackageOf(Class<?> member) {
    String name = member.getPackageName();
    return of(
        name + ".",
        new ClassFileImporter()
            .importUrl(member.getProtectionDomain().getCodeSource().getLocation()).stream()
                .filter(it -> it.getPackageName().equals(name))
                .<Class<?>>map(JavaClass::reflect)
                .toList());
  }

  /** Names are written without the prefix. */
  static Surface of(String prefix, List<Class<?>> types) {
    var java = new JavaSurface(prefix);
    types.stream().filter(JavaSurface::isPublic).forEach(java::addType);
    return java.surface;
  }

  private static boolean isPublic(Class<?> type) {
    return type == null
        || (Modifier.isPublic(type.getModifiers()) && isPublic(type.getEnclosingClass()));
  }

  private void addType(Class<?> type) {
    String part = nameOf(type);
    surface.offers(part, type.isInterface() ? "is an interface" : "is a class");
    addSupertypes(part, type);
    boolean isOpen = !type.isSealed() && !Modifier.isFinal(type.getModifiers());
    if (isOpen) {
      surface.offers(part, "can be extended");
    }
    for (Field field : type.getFields()) {
      surface.offers(
          part + "." + field.getName(),
          "is " + staticOrNot(field.getModifiers()) + nameOf(field.getGenericType()));
    }
    Stream.of(type.getConstructors()).forEach(it -> addThrows(part + signature(" new", it), it));
    for (Method method : type.getMethods()) {
      if (!method.isSynthetic() && !isOfTheJdk(method)) {
        String name = signature(method.getName(), method);
        addThrows(part + "." + name, method);
        surface.offers(
            part + "." + name,
            "returns "
                + staticOrNot(method.getModifiers())
                + nameOf(method.getGenericReturnType()));
        if (isOpen && Modifier.isAbstract(method.getModifiers())) {
          surface.needs(part, "an implementation of " + name);
        }
      }
    }
  }

  /** An override of what every object has may come and go. */
  private static boolean isOfTheJdk(Method method) {
    return method.getDeclaringClass().getName().startsWith("java.")
        || List.of("equals", "hashCode", "toString").contains(method.getName());
  }

  private void addSupertypes(String part, Class<?> type) {
    Stream.concat(
            Stream.<Class<?>>ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
        .filter(it -> it != Object.class)
        .forEach(it -> {
          if (isPublic(it)) {
            surface.offers(part, "extends " + nameOf(it));
          }
          // What is above the JDK's own types changes with the JDK.
          if (!it.getName().startsWith("java.")) {
            addSupertypes(part, it);
          }
        });
  }

  /** Both ways are breaks: Java refuses to catch what cannot be thrown. */
  private void addThrows(String part, Executable member) {
    List<String> checked =
        Stream.of(member.getExceptionTypes())
            .filter(it -> !RuntimeException.class.isAssignableFrom(it))
            .map(this::nameOf)
            .toList();
    surface.has(part);
    for (String exception : checked) {
      surface.offers(part, "throws " + exception);
      surface.needs(part, "a catch of " + exception);
    }
  }

  private String signature(String name, Executable member) {
    return Stream.of(member.getGenericParameterTypes())
        .map(this::nameOf)
        .collect(Collectors.joining(", ", name + "(", member.isVarArgs() ? "...)" : ")"));
  }

  private static String staticOrNot(int modifiers) {
    return Modifier.isStatic(modifiers) ? "static " : "";
  }

  private String nameOf(Type type) {
    return type.getTypeName().replace(prefix, "").replace("java.lang.", "").replace('$', '.');
  }
}
