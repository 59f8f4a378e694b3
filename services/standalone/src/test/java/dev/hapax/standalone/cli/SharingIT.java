package dev.hapax.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Two people work on one bucket from the command line, until one of them leaves. */
@ExtendWith(SharedServer.class)
class SharingIT {
  @Test
  void theLeaverOpensNothingWrittenOrResealedSinceAndNeverTheOtherBucket(
      Tenant tenant, @TempDir Path home) throws Exception {
    Cli owner = new Cli(home, tenant.server(), tenant.token()).withKey();
    for (String bucket : List.of("team", "salaries")) {
      owner.run(0, "mb " + bucket);
      owner.pipe(0, bucket.getBytes(UTF_8), "put - " + bucket + "/k");
    }
    owner.run(0, "bucket share team team.key");
    String token = owner.field("token", "access create --bucket team --allow read,write");
    var colleague = new Cli(home.resolve("colleague"), tenant.server(), token);
    colleague.run(0, "key import ../team.key");

    assertThat(colleague.run(0, "get team/k -")).isEqualTo("team");
    colleague.pipe(0, "theirs".getBytes(UTF_8), "put - team/theirs");
    colleague.run(4, "bucket rotate-key team");

    owner.run(0, "access revoke " + token.split("_", -1)[1]);
    assertThat(owner.run(0, "bucket rotate-key team")).contains("resealed: 2");
    owner.pipe(0, "later".getBytes(UTF_8), "put - team/later");
    assertThat(owner.run(0, "get team/theirs -")).isEqualTo("theirs");

    // The operator can give the leaver a token without limits, but no key.
    colleague.variables.put("HAPAX_TOKEN", tenant.token());
    for (String object : List.of("team/k", "team/theirs", "team/later", "salaries/k")) {
      colleague.run(7, "get " + object + " -");
      assertThat(colleague.errors()).contains("which this profile does not have");
    }
  }
}
