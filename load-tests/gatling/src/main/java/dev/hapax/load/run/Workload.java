package dev.hapax.load.run;

import io.gatling.javaapi.core.PopulationBuilder;
import java.util.List;

/** What one simulation does between the making of its zone and the reading back. */
public interface Workload {
  /** Makes the tenants, and describes their users in Gatling's terms. */
  List<PopulationBuilder> users(Run run);

  /** Adds this simulation's own figures and conditions. */
  default void judge(Tally tally, Summary summary) {}
}
