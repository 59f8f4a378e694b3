package dev.hapax.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CallsTest {
  @Test
  void numbersAndNamesAreDistinctAndANumberFitsOneByte() throws IllegalAccessException {
    List<Call<?, ?>> calls = new ArrayList<>();
    for (Field field : Calls.class.getFields()) {
      calls.add((Call<?, ?>) field.get(null));
    }
    assertThat(calls.stream().map(Call::number))
        .isNotEmpty()
        .hasSizeLessThanOrEqualTo(55)
        .doesNotHaveDuplicates()
        .allMatch(number -> number >= 0 && number < 256);
    assertThat(calls.stream().map(Call::name)).doesNotHaveDuplicates();
  }
}
