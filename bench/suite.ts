import type { Row } from "./table.ts";

/** `airflow` and `dbos` have to be installed first, so they run only when asked for. */
export type Suite = (peers: ReadonlySet<string>) => AsyncIterable<Row>;
