import type { ReactNode } from "react";
import type { Place } from "../../src/model/spec.ts";
import type { LoadProblem } from "../api/types.ts";
import { Link, withQuery } from "../parts/router.tsx";

const placeText = ({ file, line }: Place): string => (line === null ? file : `${file}:${line}`);

/** The code view, at a line. On a phone the panel would cover it. */
export const codeUrl = (place?: Place): string =>
  withQuery({
    view: "code",
    file: place?.file,
    line: place?.line,
    ...(matchMedia("(max-width: 760px)").matches && { panel: "closed" }),
  });

export function PlaceLink({ place }: { place: Place }): ReactNode {
  return (
    <Link to={codeUrl(place)}>
      <code>{placeText(place)}</code>
    </Link>
  );
}

export function SourceLine({ problem: { place, message, sourceLine } }: { problem: LoadProblem }): ReactNode {
  return (
    <div className="stack source-line">
      <p>
        <strong>{placeText(place)}</strong> {message}
      </p>
      {sourceLine !== null && (
        <pre className="block">
          <span className="muted">{place.line} </span> {sourceLine.trim()}
        </pre>
      )}
    </div>
  );
}
