import { form } from "../ui/dialog";
import { h } from "../ui/dom";
import { textField } from "../ui/fields";
import { failure } from "../ui/notices";
import { heading, note } from "../ui/widgets";

export function signInPage(signIn: (token: string) => Promise<void>, why?: string): HTMLElement {
  const token = textField("Token", { type: "password", required: true });
  const code = (text: string): HTMLElement => h("code", {}, text);
  return h(
    "div",
    { className: "sign-in stack" },
    heading("Sign in"),
    why && failure(why),
    form(
      () => signIn(tokenIn(token.value())),
      [token.element],
      [h("button", { className: "primary" }, "Sign in")],
    ),
    note(
      "A tenant's token is ",
      code("HAPAX_TOKEN"),
      " in the server's ",
      code("tenant.env"),
      ", and the operator's is in ",
      code("admin.env"),
      ". It stays in this tab.",
    ),
  );
}

/** People paste the whole line of an env file. */
function tokenIn(typed: string): string {
  const token = typed
    .replace(/^(export )?HAPAX_\w*TOKEN=|^Bearer /i, "")
    .replace(/^(["'])(.*)\1$/, "$2");
  if (!/^[!-~]+$/.test(token))
    throw new Error("That is not a token: it has a space, or a character outside ASCII.");
  return token;
}
