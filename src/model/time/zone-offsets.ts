import { UserError } from "../errors.ts";
import { didYouMean, nearestName } from "../text/nearest-name.ts";
import { DAY_MS } from "./duration.ts";

/** No zone changes its offset twice within a block, so the offsets at a block's two ends say all there is. */
const BLOCK_MS = 3 * DAY_MS;
const MAX_CACHED_BLOCKS = 4096;

interface Block {
  beforeMs: number;
  changesAt: number;
  afterMs: number;
}

interface Zone {
  format: Intl.DateTimeFormat;
  blocks: Map<number, Block>;
}

const zones = new Map<string, Zone>();

function suggestZone(typed: string): string {
  const known = ["UTC", ...Intl.supportedValuesOf("timeZone")];
  const cityOf = (name: string): string => name.slice(name.lastIndexOf("/") + 1);
  const city = nearestName(cityOf(typed).replaceAll(" ", "_"), known.map(cityOf));
  const inCity = known.find((name) => cityOf(name) === city);
  return inCity === undefined ? didYouMean(typed, known) : ` Did you mean "${inCity}"?`;
}

function zoneNamed(name: string): Zone {
  let zone = zones.get(name);
  if (zone !== undefined) return zone;
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset", year: "numeric" });
    zone = { format, blocks: new Map() };
  } catch {
    throw new UserError(
      `unknown timezone ${JSON.stringify(name)}. Use an IANA name, such as "Europe/Berlin" or "UTC".${suggestZone(name)}`,
    );
  }
  zones.set(name, zone);
  return zone;
}

function askIntl({ format }: Zone, time: number): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(format.format(time)) ?? [];
  const ms = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  return sign === "+" ? ms : 0 - ms;
}

function readBlock(zone: Zone, index: number): Block {
  let low = index * BLOCK_MS;
  let high = low + BLOCK_MS;
  const beforeMs = zone.blocks.get(index - 1)?.afterMs ?? askIntl(zone, low);
  const afterMs = zone.blocks.get(index + 1)?.beforeMs ?? askIntl(zone, high);
  // Offsets change on whole seconds.
  while (beforeMs !== afterMs && high - low > 1000) {
    const middle = low + Math.floor((high - low) / 2000) * 1000;
    if (askIntl(zone, middle) === beforeMs) low = middle;
    else high = middle;
  }
  return { beforeMs, changesAt: high, afterMs };
}

/** How far the zone's clocks are ahead of UTC at `time`. UTC never touches Intl, whose first use loads its data. */
export function offsetMsAt(time: number, zoneName: string): number {
  if (zoneName === "UTC") return 0;
  const zone = zoneNamed(zoneName);
  const index = Math.floor(time / BLOCK_MS);
  let block = zone.blocks.get(index);
  if (block === undefined) {
    block = readBlock(zone, index);
    if (zone.blocks.size >= MAX_CACHED_BLOCKS) zone.blocks.clear();
    zone.blocks.set(index, block);
  }
  return time < block.changesAt ? block.beforeMs : block.afterMs;
}

/**
 * When the zone's clocks show `wall`, a reading written as if it were UTC. The two differ only where clocks go back
 * and show it twice. A reading that clocks jump over is `skipped`, and lands as far past the jump as it lay inside it.
 */
export function instantsOf(wall: number, zone: string): { first: number; last: number; skipped: boolean } {
  const byOld = wall - offsetMsAt(wall - DAY_MS, zone);
  const byNew = wall - offsetMsAt(wall + DAY_MS, zone);
  if (byOld === byNew) return { first: byOld, last: byOld, skipped: false };
  const oldHolds = byOld + offsetMsAt(byOld, zone) === wall;
  const newHolds = byNew + offsetMsAt(byNew, zone) === wall;
  return {
    first: newHolds && !oldHolds ? byNew : byOld,
    last: newHolds ? byNew : byOld,
    skipped: !oldHolds && !newHolds,
  };
}
