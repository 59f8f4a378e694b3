import { uploadPanel } from "../transfers/upload-panel";
import { closeDialogs } from "../ui/dialog";
import { type Child, fill, h } from "../ui/dom";
import { name } from "../ui/format";
import { notices } from "../ui/notices";
import { button, heading, note } from "../ui/widgets";
import { showEnclaveWarning } from "./enclave";
import { sectionsFor } from "./sections";
import { currentPlace, linkTo, type Session } from "./visit";

/** What surrounds every page, and the change from one page to the next. */
export class Frame {
  private readonly banner = h("section", {
    className: "enclave-warning",
    ariaLabel: "Enclave warning",
  });
  private readonly navigation = h("nav", { ariaLabel: "Pages" });
  private readonly account = h("div", { className: "account" });
  private readonly transfers = h("div");
  private readonly page = h("div", { className: "stack" });
  private leaving = new AbortController();

  constructor() {
    const brand = h("div", { className: "brand" }, h("img", { src: "icon.svg", alt: "" }), "Hapax");
    document.body.append(
      this.banner,
      h("header", {}, brand, this.navigation, this.account),
      h("main", { className: "stack" }, this.transfers, this.page, notices),
    );
  }

  showSignedOut(content: HTMLElement): void {
    [this.navigation, this.account, this.transfers].forEach((it) => fill(it));
    this.show("Sign in", () => [content]);
    content.querySelector("input")?.focus();
  }

  showSignedIn(session: Session, signOut: () => void): void {
    fill(this.account, name(session.identity.tenant ?? "operator"), button("Sign out", signOut));
    fill(this.transfers, uploadPanel(session.uploads));
    this.showCurrentPage(session);
  }

  showCurrentPage(session: Session): void {
    const sections = sectionsFor(session.identity);
    const { page, query } = currentPlace();
    const current = page ? sections.find((it) => it.page === page) : sections[0];
    fill(
      this.navigation,
      ...sections.map((it) =>
        h("a", { href: linkTo(it.page), ariaCurrent: it === current ? "page" : null }, it.title),
      ),
    );
    this.show(
      current?.title ?? "No such page",
      (signal) =>
        current?.view({ ...session, query, signal }) ?? [
          heading("No such page"),
          note("It may be one that this token does not open."),
        ],
    );
    this.page.querySelector("h1")?.focus();
  }

  private show(title: string, draw: (signal: AbortSignal) => Child[]): void {
    this.leaving.abort();
    this.leaving = new AbortController();
    closeDialogs();
    fill(notices);
    document.title = `${title} · Hapax`;
    fill(this.page, ...draw(this.leaving.signal));
    void showEnclaveWarning(this.banner);
  }
}
