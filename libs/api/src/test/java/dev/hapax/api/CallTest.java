package dev.hapax.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Limits;
import org.junit.jupiter.api.Test;

class CallTest {
  @Test
  void namesAreEscapedAndEmptyParametersLeftOut() {
    Call<?, ?> call =
        ObjectApi.DELETE_OBJECT
            .at("a.b", "../é +")
            .query(Param.VERSION, "")
            .query(Param.BYPASS_GOVERNANCE, true);
    assertThat(call.target())
        .isEqualTo("/v1/buckets/a.b/objects/%2E%2E%2F%C3%A9%20%2B?bypassGovernance=true");
  }

  @Test
  void aNameThatNoRouteTakesIsRefused() {
    assertThatThrownBy(() -> BucketApi.GET_BUCKET.at("a/b")).hasMessage(Limits.BUCKET_NAME_RULE);
    assertThatThrownBy(() -> ObjectApi.GET_OBJECT.at("b", "")).hasMessageContaining("not 0");
    assertThatThrownBy(() -> ObjectApi.ABORT_UPLOAD.at("b", "..")).hasMessageContaining("32 hex");
  }

  @Test
  void aParameterThatTheEndpointLacksIsAMistake() {
    assertThatThrownBy(() -> BucketApi.LIST_BUCKETS.at().query(Param.LIMIT, 1))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
