package dev.hapax.api;

import com.fasterxml.classmate.ResolvedType;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.CustomPropertyDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaBuilder;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import com.github.victools.jsonschema.generator.TypeScope;
import com.google.protobuf.ByteString;
import dev.hapax.api.json.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The JSON schemas of records. It tells victools' generator what the API's conventions mean. */
final class Schemas {
  private static final JsonMapper JSON = JsonMapper.shared();

  /** A request may leave out nullable fields and those with a default, but an answer has them. */
  private final Set<Class<?>> inRequests = new HashSet<>();

  private final SchemaGenerator plainTypes;
  private final SchemaBuilder records;

  Schemas(List<Type> requestBodies) {
    requestBodies.forEach(this::addToRequests);
    var config =
        new SchemaGeneratorConfigBuilder(SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
            .with(
                Option.DEFINITIONS_FOR_ALL_OBJECTS,
                Option.EXTRA_OPEN_API_FORMAT_VALUES,
                Option.PLAIN_DEFINITION_KEYS)
            .without(Option.FLATTENED_OPTIONALS, Option.SCHEMA_VERSION_INDICATOR);
    config
        .forTypesInGeneral()
        .withPropertySorter((_, _) -> 0)
        .withCustomDefinitionProvider((type, _) -> custom(type))
        .withTypeAttributeOverride(this::finishRecord);
    config
        .forFields()
        .withIgnoreCheck(it -> isInline(componentOf(it)))
        .withTargetTypeOverridesResolver(
            it -> isOptional(it.getType()) ? List.of(unwrapped(it.getType())) : null)
        .withNullableCheck(it ->
            !it.isFakeContainerItemScope()
                && (isNullable(componentOf(it)) || isOptionalOfOptional(it.getDeclaredType())))
        .withCustomDefinitionProvider(Schemas::inlineIfNullable)
        .withRequiredCheck(it -> isRequired(componentOf(it)))
        .withInstanceAttributeOverride((node, it, _) -> addLimits(node, it));
    plainTypes = new SchemaGenerator(config.build());
    records = plainTypes.buildMultipleSchemaDefinitions();
  }

  /** Returns a node that becomes a reference when {@link #definitions} is called. */
  ObjectNode of(Class<?> record) {
    return records.createSchemaReference(record);
  }

  ObjectNode of(Param param) {
    ObjectNode schema = plainTypes.generateSchema(param.type);
    try {
      Field field = Param.class.getField(param.name()).getAnnotation(Field.class);
      if (field != null) {
        addLimits(schema, field, param.type);
      }
      return schema;
    } catch (NoSuchFieldException e) {
      throw new LinkageError(param.name(), e);
    }
  }

  ObjectNode definitions() {
    return records.collectDefinitions("components/schemas");
  }

  boolean hasRequiredField(Class<?> type) {
    return type.isRecord()
        && Stream.of(type.getRecordComponents())
            .anyMatch(it -> isInline(it) ? hasRequiredField(it.getType()) : isRequired(it));
  }

  private void addToRequests(Type type) {
    if (type instanceof ParameterizedType generic) {
      Stream.of(generic.getActualTypeArguments()).forEach(this::addToRequests);
    } else if (type instanceof Class<?> record && record.isRecord()) {
      inRequests.add(record);
      Stream.of(record.getRecordComponents()).forEach(it -> addToRequests(it.getGenericType()));
    }
  }

  private boolean isRequired(RecordComponent component) {
    Field field = component.getAnnotation(Field.class);
    boolean mayBeLeftOut = isNullable(component) || (field != null && !field.orElse().isEmpty());
    return component.getType() != Optional.class
        && !(mayBeLeftOut && inRequests.contains(component.getDeclaringRecord()));
  }

  /** Adds the fields of inline records, and shuts unknown fields out of requests. */
  private void finishRecord(ObjectNode schema, TypeScope scope, SchemaGenerationContext context) {
    Class<?> type = scope.getType().getErasedType();
    if (!type.isRecord()) {
      return;
    }
    for (RecordComponent component : type.getRecordComponents()) {
      if (isInline(component)) {
        ObjectNode inner =
            context.createDefinition(context.getTypeContext().resolve(component.getType()));
        schema.withObjectProperty("properties").setAll(inner.withObjectProperty("properties"));
        // A record that requests use too has all of its defaults filled in within an answer.
        Stream<String> required =
            inRequests.contains(component.getType()) && !inRequests.contains(type)
                ? Stream.of(component.getType().getRecordComponents())
                    .filter(it -> it.getType() != Optional.class)
                    .map(RecordComponent::getName)
                : inner.path("required").valueStream().map(JsonNode::stringValue);
        required.forEach(it -> schema.withArrayProperty("required").add(it));
      }
    }
    if (inRequests.contains(type)) {
      schema.put("additionalProperties", false);
    }
  }

  /** Only an inline schema can list null among its types, which client generators read best. */
  private static CustomPropertyDefinition inlineIfNullable(
      FieldScope field, SchemaGenerationContext context) {
    return field.getType().getErasedType().isRecord() && isNullable(componentOf(field))
        ? new CustomPropertyDefinition(context.createDefinition(field.getType()))
        : null;
  }

  private static CustomDefinition custom(ResolvedType type) {
    ObjectNode schema = JSON.createObjectNode();
    if (type.isInstanceOf(ByteString.class)) {
      schema.put("type", "string");
    } else if (type.isInstanceOf(Map.class)) {
      // The only map of plain objects holds a job's figures, which are counts and times.
      boolean ofStrings = type.getTypeParameters().getLast().isInstanceOf(String.class);
      schema
          .put("type", "object")
          .putObject("additionalProperties")
          .set("type", JSON.valueToTree(ofStrings ? "string" : List.of("integer", "string")));
    } else {
      return null;
    }
    return new CustomDefinition(schema, /* meantToBeInline= */ true);
  }

  private static void addLimits(ObjectNode schema, FieldScope scope) {
    Field field = componentOf(scope).getAnnotation(Field.class);
    if (field != null && scope.isFakeContainerItemScope()) {
      addChoices(schema, field);
    } else if (field != null) {
      addLimits(schema, field, unwrapped(scope.getType()).getErasedType());
    }
  }

  private static void addLimits(ObjectNode schema, Field field, Class<?> type) {
    String bound = type == String.class ? "Length" : type == List.class ? "Items" : "imum";
    if (!field.value().isEmpty()) {
      schema.put("description", field.value());
    }
    if (field.min() > Long.MIN_VALUE) {
      schema.put("min" + bound, field.min());
    }
    if (field.max() < Long.MAX_VALUE) {
      schema.put("max" + bound, field.max());
    }
    String pattern =
        field.pattern().isEmpty() && field.bytes() > 0
            ? "[0-9a-fA-F]{" + 2 * field.bytes() + "}"
            : field.pattern();
    if (!pattern.isEmpty()) {
      schema.put("pattern", "^" + pattern + "$");
    }
    if (type == String.class) {
      addChoices(schema, field);
    }
    if (!field.orElse().isEmpty()) {
      schema.set(
          "default",
          type == String.class ? schema.stringNode(field.orElse()) : JSON.readTree(field.orElse()));
    }
  }

  private static void addChoices(ObjectNode schema, Field field) {
    if (!field.oneOf().isEmpty()) {
      schema.set("enum", JSON.valueToTree(field.oneOf().split(" ", -1)));
    }
  }

  private static RecordComponent componentOf(FieldScope field) {
    return Stream.of(field.getDeclaringType().getErasedType().getRecordComponents())
        .filter(it -> it.getName().equals(field.getDeclaredName()))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isInline(RecordComponent component) {
    return component.isAnnotationPresent(Field.class)
        && component.getAnnotation(Field.class).inline();
  }

  private static boolean isNullable(RecordComponent component) {
    return component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  private static boolean isOptional(ResolvedType type) {
    return type.isInstanceOf(Optional.class);
  }

  private static boolean isOptionalOfOptional(ResolvedType type) {
    return isOptional(type) && isOptional(type.getTypeParameters().getFirst());
  }

  private static ResolvedType unwrapped(ResolvedType type) {
    return isOptional(type) ? unwrapped(type.getTypeParameters().getFirst()) : type;
  }
}
