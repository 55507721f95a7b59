import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { ErrorBody } from "./api-types.ts";

export const STATUS_OF = { invalid: 400, not_found: 404, conflict: 409 } as const;

/** A refusal that belongs to HTTP. Operations throw `UserError`, which has a status by its code. */
export class HttpError extends Error {
  readonly status: ContentfulStatusCode;
  readonly detail: ErrorBody["detail"];
  readonly headers: Record<string, string>;

  constructor(status: ContentfulStatusCode, detail: ErrorBody["detail"], headers: Record<string, string> = {}) {
    super(typeof detail === "string" ? detail : "The request is not valid");
    this.status = status;
    this.detail = detail;
    this.headers = headers;
  }
}

/** In the form that Airflow's clients expect of a field that is wrong. */
export function invalidField(loc: string[], msg: string): HttpError {
  return new HttpError(422, [{ loc, msg, type: "value_error" }]);
}
