import { inspect, types } from "node:util";
import { messageOf } from "../model/errors.ts";
import type { TaskError } from "../model/runs.ts";
import { placeIn, withoutOwnFrames } from "../sdk/stack-frames.ts";

const MAX_CAUSES = 10;
// An error is stored with its try and sent with every alert, and some hold a whole response.
const MAX_MESSAGE_LENGTH = 8192;
const MAX_STACK_LENGTH = 32_768;

const isError = (value: unknown): value is Error => value instanceof Error || types.isNativeError(value);

function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}… (${text.length - length} more characters)` : text;
}

/** What was thrown, then its cause, and so on. */
export function causeChain(thrown: unknown): unknown[] {
  const chain = [thrown];
  let cause = Object(thrown).cause;
  while (cause !== undefined && cause !== null && chain.length <= MAX_CAUSES && !chain.includes(cause)) {
    chain.push(cause);
    cause = Object(cause).cause;
  }
  return chain;
}

/** A subclass that sets no `name` is still known by its own. */
function nameOf(thrown: unknown): string {
  if (!isError(thrown)) return "Error";
  return String(thrown.name === "Error" ? thrown.constructor.name || "Error" : thrown.name);
}

function textOf(thrown: unknown): string {
  if (typeof thrown === "string") return thrown;
  if (!isError(thrown)) return inspect(thrown, { breakLength: Number.POSITIVE_INFINITY });
  // Node reports a connection refused on each of several addresses with no message of its own.
  if (thrown.message === "" && thrown instanceof AggregateError) return thrown.errors.map(messageOf).join("; ");
  return String(thrown.message);
}

function framesOf(thrown: unknown): string {
  if (!isError(thrown) || typeof thrown.stack !== "string") return "";
  // The message may itself hold lines that look like frames, such as another program's stack.
  const { stack } = thrown;
  const message = String(thrown.message);
  const rest = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length) : stack;
  const start = rest.search(/\n\s+at /);
  return start < 0 ? "" : withoutOwnFrames(rest.slice(start));
}

/** Anything thrown, as it is stored and shown. The message goes on with what its causes add. */
export function taskErrorOf(thrown: unknown, dagsFolder: string): TaskError {
  const chain = causeChain(thrown).map((link) => ({
    name: nameOf(link),
    text: clip(textOf(link), MAX_MESSAGE_LENGTH),
    frames: framesOf(link),
  }));
  const message = chain.reduce(
    (said, { text }) => (said.includes(text) ? said : `${said}${said === "" ? "" : ": "}${text}`),
    "",
  );
  const stack = chain.map(({ name, text, frames }) => `${name}: ${text}${frames}`).join("\nCaused by: ");
  return {
    name: nameOf(thrown),
    message: clip(message, MAX_MESSAGE_LENGTH),
    stack: isError(thrown) ? clip(stack, MAX_STACK_LENGTH) : null,
    place: placeIn(chain.map(({ frames }) => frames).join(""), dagsFolder),
  };
}
