export type Child = Node | string | false | null | undefined;

type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = Partial<
  Omit<Tags[Tag], "innerHTML" | "outerHTML" | "style">
>;

/** Makes an element. A string among its children is always text, never markup. */
export function h<Tag extends keyof Tags>(
  tag: Tag,
  properties: Properties<Tag> = {},
  ...children: Child[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

export function svg(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: Node[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Replaces an element's content. If the focus was in it, it goes to the control of the same name. */
export function fill(element: HTMLElement, ...children: Child[]): void {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.replaceChildren(...present(children));
  if (focused && !focused.isConnected) {
    const controls = [...element.querySelectorAll<HTMLElement>("a, button, summary")];
    const same = controls.find((it) => labelOf(it) === labelOf(focused));
    element.tabIndex = -1;
    (same ?? element).focus({ preventScroll: true });
  }
}

function labelOf(element: Element): string {
  return element.ariaLabel ?? element.textContent;
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((it) => it !== false && it !== null && it !== undefined);
}
