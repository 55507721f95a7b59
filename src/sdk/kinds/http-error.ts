/** An answer that is no success. A retry policy can look at `status`. */
export class HttpError extends Error {
  override readonly name = "HttpError";
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }

  /** What a rule such as `exception: "503"` matches. */
  get code(): number {
    return this.status;
  }
}
