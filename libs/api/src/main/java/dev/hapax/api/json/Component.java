package dev.hapax.api.json;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A component of a record, which is one field of its JSON object. */
@Field
record Component(String name, Type type, Method accessor, boolean isNullable, Field field) {
  static final Field NO_LIMITS = Component.class.getAnnotation(Field.class);

  private static final ClassValue<List<Component>> BY_RECORD =
      new ClassValue<>() {
        @Override
        protected List<Component> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents()).map(Component::new).toList();
        }
      };

  private Component(RecordComponent component) {
    this(
        component.getName(),
        component.getGenericType(),
        component.getAccessor(),
        component.getAnnotatedType().isAnnotationPresent(Nullable.class),
        Objects.requireNonNullElse(component.getAnnotation(Field.class), NO_LIMITS));
    accessor.setAccessible(true);
  }

  static List<Component> of(Class<?> record) {
    return BY_RECORD.get(record);
  }

  @Nullable Object valueIn(Record owner) {
    try {
      return accessor.invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
