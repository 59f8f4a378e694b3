import type { Query, Requester } from "./request";
import type { Page } from "./types";

export const PAGE_SIZE = 200;

/** Every listing of the API gives `next`, to be passed as `after`. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- names the answer's shape
export async function pageOf<Answer, T>(
  requester: Requester,
  path: string,
  query: Query,
  itemsIn: (answer: Answer) => T[],
): Promise<Page<T>> {
  type Listing = Answer & { next?: string | null; nextVersion?: string | null };
  const answer = await requester.json<Listing>("GET", path, { query });
  const rest = { ...query, after: answer.next, afterVersion: answer.nextVersion };
  return {
    items: itemsIn(answer),
    more: answer.next ? () => pageOf(requester, path, rest, itemsIn) : null,
  };
}
