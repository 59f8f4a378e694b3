package dev.hapax.api.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
  record Inner(@Field(min = 1, max = 9) int count) {}

  record Flat(Optional<Optional<Long>> limit) {}

  record Sample(
      String name,
      @Field(oneOf = "red green", orElse = "red") String colour,
      @Nullable Boolean flag,
      @Field(min = 1, max = 2) Optional<Double> ratio,
      Optional<Instant> time,
      @Field(bytes = 1) Optional<ByteString> id,
      @Field(min = 1) Optional<List<Inner>> items,
      @Field(refusesNull = true) Optional<Map<String, String>> labels,
      @Field(inline = true) Flat flat) {}

  @Test
  void everyKindOfFieldComesBack() {
    String json =
        "{'name':'é','colour':'green','flag':true,'ratio':1.5,'time':'2030-01-31T00:00:00Z',"
            + "'id':'ff','items':[{'count':2}],'labels':{'a':'b'},'limit':5000000000}";
    assertThat(Json.write(request(json))).isEqualTo(json.replace('\'', '"'));
  }

  @Test
  void aFieldThatIsLeftOutIsNotOneThatIsNull() {
    assertThat(Json.write(request("{'name':'a','colour':null,'time':null}")))
        .isEqualTo("{\"name\":\"a\",\"colour\":\"red\",\"flag\":null}");
    assertThat(Json.write(request("{'name':'a','limit':null}").flat()))
        .isEqualTo("{\"limit\":null}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {}                                          | name is missing
          {'name':null}                               | name is missing
          {'name':1}                                  | name must be a string
          {'name':'\\ud800'}                          | name must be a string
          {'name':'a','name':'b'}                     | not valid JSON
          {'name':'a'} {}                             | not valid JSON
          null                                        | must be a JSON object
          {'name':'a','flat':{}}                      | unknown field flat
          {'name':'a','colour':'RED'}                 | colour must be red or green
          {'name':'a','flag':'true'}                  | flag must be true or false
          {'name':'a','flag':1}                       | flag must be true or false
          {'name':'a','ratio':2.5}                    | ratio must be a number from 1 to 2
          {'name':'a','time':'2030-01-31'}            | time must be a time
          {'name':'a','time':'+10000-01-31T00:00Z'}   | time must be a time
          {'name':'a','id':'fff'}                     | id must be 2 hex digits
          {'name':'a','id':'zz'}                      | id must be 2 hex digits
          {'name':'a','items':[]}                     | items must be a list that is not empty
          {'name':'a','items':{'count':1}}            | items must be a list
          {'name':'a','items':[null]}                 | items[0] must be an object
          {'name':'a','items':[{'count':1,'x':1}]}    | unknown field x
          {'name':'a','items':[{'count':null}]}       | items[0].count is missing
          {'name':'a','items':[{'count':'1'}]}        | count must be a whole number from 1 to 9
          {'name':'a','items':[{'count':1.0}]}        | count must be a whole number from 1 to 9
          {'name':'a','items':[{'count':10}]}         | count must be a whole number from 1 to 9
          {'name':'a','labels':null}                  | labels must be an object
          {'name':'a','labels':{'a':null}}            | labels value must be a string
          {'name':'a','limit':9223372036854775808}    | limit must be a whole number
          """)
  void aBadRequestIsRefusedByName(String json, String cause) {
    assertThatThrownBy(() -> request(json))
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(
            Refusal.class, it -> assertThat(it.reason()).isEqualTo(Reason.INVALID));
  }

  @Test
  void anAnswerMayHaveMoreFieldsAndWiderLimits() {
    Sample read =
        Json.read(
            bytes("{'name':'a','new':[{}],'colour':'blue','items':[{'count':10}]}"), Sample.class);
    assertThat(read.colour()).isEqualTo("blue");
    assertThat(read.items()).contains(List.of(new Inner(10)));
  }

  @Test
  void onlyAnAnswerMayHaveAnEmptyId() {
    String json = "{'name':'a','id':''}";
    assertThat(Json.read(bytes(json), Sample.class).id()).contains(ByteString.EMPTY);
    assertThatThrownBy(() -> request(json)).hasMessage("id must be 2 hex digits");
  }

  @Test
  void anAnswerOfAnotherShapeIsNotTakenForOurs() {
    for (String json : List.of("", "<html>", "{'count':'1'}", "{'count':4294967297}")) {
      assertThatThrownBy(() -> Json.read(bytes(json), Inner.class))
          .hasMessageContaining("check HAPAX_URL");
    }
  }

  @Test
  void untypedFieldsAreLongsWithoutNulls() {
    assertThat(Json.readFields(bytes("{'a':1,'b':null,'c':{'d':null}}")))
        .isEqualTo(Map.of("a", 1L, "c", Map.of()));
  }

  private static Sample request(String json) {
    return Json.readRequest(bytes(json), Sample.class);
  }

  private static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}
