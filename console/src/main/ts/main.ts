import { OperatorApi } from "./api/operator";
import { Requester } from "./api/request";
import { TenantApi } from "./api/tenant";
import type { Identity } from "./api/types";
import { Frame } from "./shell/frame";
import { signInPage } from "./shell/sign-in";
import type { Session } from "./shell/visit";
import { UploadQueue } from "./transfers/upload-queue";
import { ask } from "./ui/dialog";
import { h } from "./ui/dom";
import { messageOf } from "./ui/notices";

// In sessionStorage and not a cookie: no other site can make the browser send it.
const TOKEN = "hapax.token";

const frame = new Frame();
let session: Session | null = null;

async function signIn(token: string): Promise<void> {
  const identity = await new Requester(token).json<Identity>("GET", "identity");
  const requester = new Requester(token, (error) => {
    if (session === started) signOut(error.message);
  });
  const tenant = new TenantApi(requester);
  const started: Session = {
    identity,
    tenant,
    operator: new OperatorApi(requester),
    uploads: new UploadQueue(tenant),
  };
  session = started;
  sessionStorage.setItem(TOKEN, token);
  frame.showSignedIn(started, leave);
}

function signOut(why?: string): void {
  const cutOff = session?.uploads.isBusy()
    ? " Unfinished uploads were cancelled, apart from any that were already being stored."
    : "";
  session?.uploads.cancelAll();
  session = null;
  sessionStorage.removeItem(TOKEN);
  frame.showSignedOut(signInPage(signIn, why && why + cutOff));
}

function leave(): void {
  const now = (): Promise<void> => {
    history.replaceState(null, "", location.pathname);
    signOut();
    return Promise.resolve();
  };
  if (session?.uploads.isBusy()) {
    const body = [
      h(
        "p",
        {},
        "Unfinished uploads will be cancelled, apart from any that are already being stored.",
      ),
    ];
    ask({ title: "Sign out?", body, confirm: "Sign out", dangerous: true, action: now });
  } else {
    void now();
  }
}

addEventListener("hashchange", () => {
  if (session) frame.showCurrentPage(session);
});
addEventListener("beforeunload", (event) => {
  if (session?.uploads.isBusy()) event.preventDefault();
});
// A file dropped where nothing takes it would otherwise replace the console.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

const kept = sessionStorage.getItem(TOKEN);
if (kept) {
  signIn(kept).catch((error: unknown) => signOut(messageOf(error)));
} else {
  signOut();
}
