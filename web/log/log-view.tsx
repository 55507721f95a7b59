import "./log.css";
import { ArrowDownToLine, ArrowUpToLine, ChevronDown, ChevronUp, Download, ScrollText } from "lucide-react";
import { type CSSProperties, type ReactNode, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { IconButton, SearchBox } from "../parts/controls.tsx";
import { Empty, Loading, Refusal } from "../parts/feedback.tsx";
import { count, number } from "../parts/format.ts";
import { clamp } from "../parts/viewport.ts";
import { LogBlock } from "./log-block.tsx";
import { linesOf, searchPattern } from "./log-text.ts";
import { type ReadLog, useLog, useMatches } from "./use-log.ts";

/** Only this many blocks are in the page. The window slides when the reader nears an edge. */
const WINDOW = 4;
const EDGE_PX = 300;

export function LogView({ read, download }: { read: ReadLog; download?: string }): ReactNode {
  const { blocks, status, error } = useLog(read);
  const scroller = useRef<HTMLElement>(null);
  const [search, setSearch] = useState("");
  const pattern = useMemo(() => (search === "" ? null : searchPattern(search)), [search]);
  const before = useMatches(blocks, pattern);
  const [steps, setSteps] = useState(0);
  /** The window's first block, or null while it follows the end. */
  const [start, setStart] = useState<number | null>(null);
  const lastStart = Math.max(0, blocks.length - WINDOW);
  const first = Math.min(start ?? lastStart, lastStart);

  const total = before?.at(-1) ?? 0;
  const match = total === 0 ? -1 : ((steps % total) + total) % total;
  const matchBlock = before?.findLastIndex((earlier) => earlier <= match) ?? -1;
  /** What to scroll to once it is drawn. */
  const aim = useRef<"match" | "top" | { block: Element; top: number }>(null);
  const sought = matchBlock < 0 ? null : `${steps} ${search}`;
  const seek = useEffectEvent(() => {
    aim.current = "match";
    setStart(Math.max(0, matchBlock - 1));
  });
  useLayoutEffect(() => {
    if (sought !== null) seek();
  }, [sought]);

  useLayoutEffect(() => {
    const [element, target] = [scroller.current, aim.current];
    if (element === null) return;
    if (target === "match") {
      if (start !== Math.max(0, matchBlock - 1)) return;
      element.querySelector("mark[aria-current]")?.scrollIntoView({ block: "center" });
    } else if (target === "top") element.scrollTop = 0;
    else if (start === null) element.scrollTop = element.scrollHeight;
    else if (target) element.scrollTop += target.block.getBoundingClientRect().top - target.top;
    aim.current = null;
  });

  const onScroll = ({ scrollTop, scrollHeight, clientHeight, children }: HTMLElement): void => {
    const below = scrollHeight - scrollTop - clientHeight;
    if (aim.current !== null) return;
    if (first === lastStart && below < 4) {
      if (match < 0) setStart(null);
      return;
    }
    const next = clamp(first + (scrollTop < EDGE_PX ? -1 : below < EDGE_PX ? 1 : 0), 0, lastStart);
    // A block that stays is kept where the reader sees it.
    const block = children[1];
    if (next !== first && block) aim.current = { block, top: block.getBoundingClientRect().top };
    setStart(next);
  };
  const toTop = (): void => {
    if (first === 0) scroller.current?.scrollTo(0, 0);
    else aim.current = "top";
    setStart(0);
  };

  const last = blocks.at(-1);
  const lines = last ? last.firstLine - 1 + linesOf(last.text).length : 0;
  if (lines === 0 && status !== "live") {
    if (error)
      return (
        <div className="panel-body">
          <Refusal error={error} />
        </div>
      );
    return status === "loading" ? <Loading /> : <Empty icon={ScrollText} title="Nothing was logged" />;
  }
  return (
    <div className="log">
      <div className="log-tools">
        <SearchBox
          label="Search the log"
          value={search}
          onChange={({ target }) => {
            setSearch(target.value);
            setSteps(0);
          }}
          onKeyDown={({ key, shiftKey }) => key === "Enter" && setSteps(steps + (shiftKey ? -1 : 1))}
        />
        <output className="muted">
          {pattern === null
            ? count(lines, "line")
            : before === null
              ? "Searching…"
              : total === 0
                ? "No match"
                : `${number(match + 1)} of ${number(total)}`}
          {status === "loading" && "…"}
        </output>
        {total > 0 ? (
          <>
            <IconButton icon={ChevronUp} label="Previous match" onClick={() => setSteps(steps - 1)} />
            <IconButton icon={ChevronDown} label="Next match" onClick={() => setSteps(steps + 1)} />
          </>
        ) : (
          <IconButton icon={ArrowUpToLine} label="Go to the start" onClick={toTop} />
        )}
        <IconButton
          icon={ArrowDownToLine}
          label="Follow the end"
          aria-pressed={start === null}
          onClick={() => setStart(start === null ? first : null)}
        />
        {download && (
          <a className="icon-button" href={download} download aria-label="Download the log" title="Download the log">
            <Download />
          </a>
        )}
      </div>
      <section
        ref={scroller}
        className="log-text"
        aria-label="Log"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        style={{ "--digits": String(lines).length } as CSSProperties}
        onScroll={({ currentTarget }) => onScroll(currentTarget)}
      >
        {blocks.slice(first, first + WINDOW).map((block, at) => {
          const index = first + at;
          const current = index === matchBlock ? match - (before?.[index] ?? 0) : undefined;
          return <LogBlock key={index} block={block} pattern={pattern} current={current} />;
        })}
        {status === "live" && first === lastStart && <p className="log-waiting">Waiting for more…</p>}
      </section>
      <Refusal error={error} />
    </div>
  );
}
