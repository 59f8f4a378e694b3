import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startProvider } from "./provider";

const ROOT = join(import.meta.dirname, "../../..");

/** Starts the packaged server on an empty folder, and tells the tests where it is. */
export default async function start() {
  const home = await mkdtemp(join(tmpdir(), "hapax-console-"));
  const data = join(home, "data");
  const server = spawn(
    join(process.env.JAVA_HOME, "bin/java"),
    [
      `@${ROOT}/.mvn/test-jvm.txt`,
      `-XX:CompilerDirectivesFile=${ROOT}/.mvn/test-compiler-directives.json`,
      "-XX:+UseSerialGC",
      "-jar",
      `${ROOT}/services/standalone/target/hapax-standalone.jar`,
      "serve",
      "--data",
      data,
      "--recovery-dir",
      join(home, "recovery"),
      "--port",
      "0",
      "--s3-port",
      "0",
      ...(await startProvider()),
    ],
    {
      stdio: ["ignore", "pipe", "inherit"],
      env: { ...process.env, AWS_EC2_METADATA_DISABLED: "true" },
    },
  );
  const ended = once(server, "exit");
  process.on("exit", () => server.kill("SIGKILL"));
  const tooSlow = setTimeout(() => server.kill("SIGKILL"), 180_000);

  process.env.HAPAX_URL = await new Promise((resolve, reject) => {
    let printed = "";
    server.stdout.on("data", (more) => {
      printed += more;
      const ready = /Hapax is ready at (\S+)\. /.exec(printed);
      if (ready) resolve(ready[1]);
    });
    ended.then(() => reject(new Error(`The server did not start. It printed: ${printed}`)), reject);
  });
  clearTimeout(tooSlow);
  process.env.HAPAX_DATA = data;
  process.env.HAPAX_ADMIN_TOKEN = /^HAPAX_ADMIN_TOKEN=(.*)$/m.exec(
    await readFile(join(data, "admin.env"), "utf8"),
  )[1];

  return async () => {
    server.kill("SIGKILL");
    await ended;
    await rm(home, { recursive: true });
  };
}
