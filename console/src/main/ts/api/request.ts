/** A request that failed, with the cause in words. The status is 0 if no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** A change whose answer was lost, or that failed within the server, may have been made. */
export function mayHaveTakenEffect(error: unknown): error is ApiError {
  return (
    error instanceof ApiError &&
    (error.code === "unreachable" || [500, 502, 503, 504].includes(error.status))
  );
}

export type Query = Record<string, string | number | null | undefined>;

interface Options {
  query?: Query;
  json?: unknown;
  headers?: Record<string, string>;
}

const TIMEOUT_MILLIS = 90_000;

/** Relative to the console, so that a proxy may add a prefix. */
export function urlOf(path: string, query: Query = {}): URL {
  const url = new URL(`../v1/${path}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
  }
  return url;
}

/** A proxy's error page is no problem document, and is not shown. */
export function errorIn(status: number, body: string): ApiError {
  try {
    const { code, detail } = JSON.parse(body) as Record<string, unknown>;
    if (typeof code === "string" && typeof detail === "string") {
      return new ApiError(status, code, `The server refused: ${detail}.`);
    }
  } catch {
    // Not JSON.
  }
  return new ApiError(status, "unknown", `The request failed with status ${status}.`);
}

/** Requests under one token, or none. */
export class Requester {
  constructor(
    readonly token = "",
    private readonly onRejected: (error: ApiError) => void = () => undefined,
  ) {}

  async send(method: string, path: string, options: Options = {}): Promise<Response> {
    const headers = new Headers(options.headers);
    if (this.token) headers.set("Authorization", `Bearer ${this.token}`);
    if (options.json !== undefined) headers.set("Content-Type", "application/json");
    const response = await fetch(urlOf(path, options.query), {
      method,
      headers,
      body: options.json === undefined ? null : JSON.stringify(options.json),
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MILLIS),
    }).catch(() => Promise.reject(new ApiError(0, "unreachable", "The server did not answer.")));
    if (response.ok) return response;
    const error = errorIn(response.status, await response.text());
    if (error.status === 401) this.onRejected(error);
    throw error;
  }

  async json<T>(method: string, path: string, options: Options = {}): Promise<T> {
    return (await this.send(method, path, options)).json() as Promise<T>;
  }
}
