import type { LoadProblem, Place } from "../model/spec.ts";

/** `file` exports the DAG, which was declared at `place`. */
export interface Claim {
  dagId: string;
  file: string;
  place: Place | null;
}

/** The file that each id belongs to: its holder, else the file that declares the DAG, else the first to export it. */
export function pickOwners(claims: Claim[], holders: ReadonlyMap<string, string>): Map<string, string> {
  const owners = new Map(holders);
  for (const { dagId, file } of [...claims.filter((claim) => claim.place?.file === claim.file), ...claims]) {
    if (!owners.has(dagId)) owners.set(dagId, file);
  }
  return owners;
}

/** None for the owner, nor for a file that only exports the owner's DAG again. */
export function duplicateProblem({ dagId, file, place }: Claim, owners: ReadonlyMap<string, string>): LoadProblem[] {
  const owner = owners.get(dagId);
  if (owner === file || owner === place?.file) return [];
  return [
    {
      place: place ?? { file, line: null, column: null },
      dagId,
      message: `the DAG id "${dagId}" is in both ${owner} and ${file}. ${owner} had it first and keeps it: give this DAG another id.`,
      sourceLine: null,
    },
  ];
}
