const USER_ERROR = Symbol.for("millrace.UserError");

/** `invalid` is wrong input, `not_found` a name that matches nothing, `conflict` a request that the state forbids. */
export type UserErrorCode = "invalid" | "not_found" | "conflict";

/** A mistake that the user can mend. Its message names the cause and the way out, and it is shown without a stack. */
export class UserError extends Error {
  override readonly name = "UserError";
  readonly code: UserErrorCode;
  readonly [USER_ERROR] = true;

  constructor(message: string, code: UserErrorCode = "invalid") {
    super(message);
    this.code = code;
  }
}

/** Works across bundles, where `instanceof` does not. */
export function isUserError(error: unknown): error is UserError {
  return typeof error === "object" && error !== null && USER_ERROR in error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A system's or a database's code for an error, such as `ENOENT`. Empty when it has none. */
export function errorCode(error: unknown): string {
  return String((error as { code?: unknown }).code ?? "");
}

/** For what our own code guarantees. Stays on in production: a broken invariant must stop the work, not corrupt it. */
export function invariant(condition: unknown, what: string): asserts condition {
  if (!condition) throw new Error(`broken invariant: ${what}`);
}
