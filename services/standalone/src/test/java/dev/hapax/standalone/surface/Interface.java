package dev.hapax.standalone.surface;

import dev.hapax.sdk.HapaxClient;
import dev.hapax.standalone.fixture.Checkout;
import java.io.IOException;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What programs are written against. */
public enum Interface {
  REST,
  COMMANDS,
  VARIABLES,
  SDK,
  CHART;

  static final String OPENAPI = "libs/api/src/main/resources/openapi.json";
  static final String VALUES = "helm/hapax/values.schema.json";

  /** In a frozen version's folder. */
  public String fileName() {
    return name().toLowerCase(Locale.ROOT) + ".tsv";
  }

  public Surface today() throws IOException {
    return switch (this) {
      case REST -> RestSurface.of(json(OPENAPI));
      case COMMANDS -> CommandSurface.of(Commands.ALL);
      case VARIABLES -> Variables.surfaceOf(Variables.read());
      case SDK -> JavaSurface.ofPackageOf(HapaxClient.class);
      case CHART -> SchemaSurface.ofChart(json(VALUES));
    };
  }

  static JsonNode json(String file) {
    return JsonMapper.shared().readTree(Checkout.ROOT.resolve(file));
  }
}
