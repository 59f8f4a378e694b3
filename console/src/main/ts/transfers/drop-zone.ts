import { h } from "../ui/dom";
import { count } from "../ui/format";
import { messageOf, notify } from "../ui/notices";
import { button } from "../ui/widgets";

const MAX_FILES = 20_000;

/** A file, and its path within what was dropped. */
export interface Picked {
  path: string;
  file: File;
}

/** Takes files and folders dropped anywhere on the page, or chosen with its buttons. */
export function dropZone(take: (files: Picked[]) => void, signal: AbortSignal): HTMLElement {
  const chooser = (webkitdirectory: boolean): HTMLInputElement => {
    const input = h("input", { type: "file", multiple: true, webkitdirectory, hidden: true });
    input.onchange = () => {
      const files = [...(input.files ?? [])];
      input.value = "";
      if (files.length > MAX_FILES) notify(tooMany().message);
      else take(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    };
    return input;
  };
  const [files, folder] = [chooser(false), chooser(true)];
  const zone = h(
    "div",
    { className: "drop-zone row" },
    "Drop files or folders here",
    button("Choose files", () => files.click(), { look: "primary" }),
    button("Choose a folder", () => folder.click()),
    files,
    folder,
  );

  addEventListener(
    "dragover",
    (event) => zone.classList.toggle("over", event.dataTransfer?.types.includes("Files")),
    { signal },
  );
  addEventListener("dragleave", () => zone.classList.remove("over"), { signal });
  addEventListener(
    "drop",
    (event) => {
      zone.classList.remove("over");
      filesIn([...(event.dataTransfer?.items ?? [])]).then(take, (error: unknown) =>
        notify(`Nothing was uploaded. ${messageOf(error)}`),
      );
    },
    { signal },
  );
  return zone;
}

async function filesIn(items: DataTransferItem[]): Promise<Picked[]> {
  // The items can be read only until the event returns.
  const dropped = items.map((it) => it.webkitGetAsEntry() ?? it.getAsFile());
  const found: Picked[] = [];
  for (const item of dropped) {
    if (item instanceof File) found.push({ path: item.name, file: item });
    else if (item) await walk(item, item.name, found);
  }
  return found;
}

async function walk(entry: FileSystemEntry, path: string, found: Picked[]): Promise<void> {
  if (entry.isFile) {
    if (found.length === MAX_FILES) throw tooMany();
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    found.push({ path, file });
    return;
  }
  // A folder is read a hundred entries at a time.
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = (): Promise<FileSystemEntry[]> =>
    new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await next(); some.length > 0; some = await next()) {
    for (const child of some) await walk(child, `${path}/${child.name}`, found);
  }
}

function tooMany(): Error {
  return new Error(
    `The console takes ${count(MAX_FILES)} files at a time. For more, use hapax sync.`,
  );
}
