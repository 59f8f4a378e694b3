package dev.hapax.enclave.hostile;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Seeded changes to a message, by its structure or to its bytes. */
final class Mutator {
  private static final long[] EDGES = {
    0,
    1,
    -1,
    2,
    255,
    256,
    257,
    65_536,
    8 << 20,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final int[] LENGTHS = {0, 1, 2, 15, 16, 31, 32, 33, 44, 48, 64, 5000};

  private final Random random;

  Mutator(long seed) {
    random = new Random(seed);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Changes one field, at any depth. */
  Message mutate(Message message) {
    List<FieldDescriptor> fields = message.getDescriptorForType().getFields();
    if (fields.isEmpty()) {
      return message;
    }
    FieldDescriptor field = fields.get(below(fields.size()));
    Message.Builder changed = message.toBuilder();
    if (below(8) == 0) {
      return changed.clearField(field).build();
    }
    if (!field.isRepeated()) {
      return changed.setField(field, mutate(field, message.getField(field))).build();
    }
    List<Object> values = new ArrayList<>((List<?>) message.getField(field));
    if (values.isEmpty()) {
      values.add(
          field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
              ? changed.newBuilderForField(field).build()
              : field.getJavaType() == FieldDescriptor.JavaType.BYTE_STRING
                  ? ByteString.EMPTY
                  : mutate(field, 0));
    }
    int at = below(values.size());
    switch (below(5)) {
      case 0 -> values.remove(at);
      case 1 -> values.add(values.get(at));
      case 2 -> Collections.shuffle(values, random);
      default -> values.set(at, mutate(field, values.get(at)));
    }
    return changed.setField(field, values).build();
  }

  ByteString mutate(ByteString bytes) {
    if (bytes.isEmpty()) {
      return noise();
    }
    int at = below(random.nextBoolean() ? bytes.size() : Math.min(bytes.size(), 16));
    ByteString head = bytes.substring(0, at);
    return switch (below(6)) {
      case 0 -> noise();
      case 1 -> head;
      case 2 -> bytes.concat(noise());
      case 3 -> head.concat(Bytes.wrap(new byte[bytes.size() - at]));
      default ->
          head.concat(Samples.randomBytes(random.nextLong(), 1)).concat(bytes.substring(at + 1));
    };
  }

  private Object mutate(FieldDescriptor field, Object value) {
    long number = random.nextBoolean() ? EDGES[below(EDGES.length)] : below(300_000);
    return switch (field.getJavaType()) {
      case INT -> Integer.valueOf((int) number);
      case LONG -> Long.valueOf(number);
      case BOOLEAN -> random.nextBoolean();
      case STRING -> "\0é/".repeat(LENGTHS[below(LENGTHS.length)]);
      case BYTE_STRING -> mutate((ByteString) value);
      case ENUM -> field.getEnumType().findValueByNumberCreatingIfUnknown(below(6) - 1);
      case MESSAGE -> mutate((Message) value);
      case DOUBLE -> Double.valueOf(random.nextBoolean() ? Double.NaN : number / 100.0);
      case FLOAT -> throw new AssertionError("no mutation for " + field);
    };
  }

  ByteString noise() {
    return Samples.randomBytes(random.nextLong(), LENGTHS[below(LENGTHS.length)]);
  }
}
