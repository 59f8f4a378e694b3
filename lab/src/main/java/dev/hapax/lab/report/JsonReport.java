package dev.hapax.lab.report;

import dev.hapax.lab.study.Results;
import tools.jackson.databind.json.JsonMapper;

/** The report for a program. */
public final class JsonReport {
  private JsonReport() {}

  public static String of(Results results) {
    return JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(results) + "\n";
  }
}
