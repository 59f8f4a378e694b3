import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

/** Starts an OpenID Connect provider on loopback, and lets the tests sign its tokens. */
export async function startProvider() {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const server = createServer((request, response) =>
    response.end(
      JSON.stringify(
        request.url === "/keys"
          ? { keys: [publicKey.export({ format: "jwk" })] }
          : { issuer, jwks_uri: `${issuer}/keys` },
      ),
    ),
  );
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  process.env.OIDC_ISSUER = issuer;
  process.env.OIDC_KEY = privateKey.export({ format: "pem", type: "pkcs8" });
  return ["--oidc-issuer", issuer, "--oidc-audience", "hapax"];
}

export function oidcToken(tenant, sub) {
  const exp = Math.floor(Date.now() / 1000) + 600;
  const claims = { iss: process.env.OIDC_ISSUER, aud: "hapax", sub, exp, hapax_tenant: tenant };
  const signed = [{ alg: "ES256" }, claims]
    .map((it) => Buffer.from(JSON.stringify(it)).toString("base64url"))
    .join(".");
  const key = { key: process.env.OIDC_KEY, dsaEncoding: "ieee-p1363" };
  return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
}
