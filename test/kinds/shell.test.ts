import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeValue } from "../../src/model/values.ts";
import { dag, type ProgramOptions } from "../../src/sdk/index.ts";
import { isAlive, openPool } from "../support/pool.ts";
import { AWKWARD, awkwardText, type Given, runTask } from "../support/templates.ts";

/** `@` in the script is the template of the value. */
function shell(script: string, x: any = AWKWARD, options: ProgramOptions = {}, given: Given = {}) {
  const d = dag("d");
  d.shell("t", options, script.replace(/(?<!\[)@/g, "{{ params.x }}"));
  return runTask(d, { conf: { x }, ...given });
}

function command(argv: string[], x: any = AWKWARD) {
  const d = dag("d");
  d.command("t", argv);
  return runTask(d, { conf: { x } });
}

/** Words that must each come to `<value>`. */
const WORDS = [`"<"@">"`, `"<@>"`, `'<@>'`, `$'<@>'`, `"\${no:-<@>}"`, `\${no:-'<@>'}`, `'<'@'>'`];

/** Commands that must print their word. */
const PLACES: ((word: string) => string)[] = [
  (word) => `printf %s ${word}`,
  (word) => `v=${word}; printf %s "$v"`,
  (word) => `a=(\n# it's\n${word} b); printf %s "\${a[0]}"`,
  (word) => `for v in ${word}; do printf %s "$v"; done`,
  (word) => `case ${word} in\n x|y) ;;\n ${word}) printf %s ${word};; esac`,
  (word) => `[[ -n a && ${word} == ${word} ]] && printf %s ${word}`,
  (word) => `f() { printf %s "$1"; }; f ${word} # don't @`,
  (word) => `printf %s "$(cat <<< ${word})"`,
  (word) => `: $((1 << 2)) $# "it's" 'say "'; printf %s \\\n ${word}`,
  (word) => `: <<'A' <<-B\n'\nA\n\t"\n\tB\nprintf %s ${word}`,
  () => `cat <<EOF | head -c -1\n<@>\nEOF`,
  () => `cat <<'EOF' | head -c -1\n<@>\nEOF`,
  () => `cat <<-"EOF" | head -c -1\n\t<@>\n\tEOF`,
  (word) => `cat <<EOF | head -c -1\n$(printf %s ${word})\nEOF`,
];

const NESTINGS: ((script: string) => string)[] = [
  (script) => script,
  (script) => `printf %s "$(${script}\n)"`,
  (script) => `(${script}\n)`,
  (script) => `cat <(${script}\n)`,
  (script) => `if true; then ${script}\nfi`,
];

test("a value arrives as its text, however it is quoted and wherever it stands", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(...[WORDS, PLACES, NESTINGS].map(({ length }) => fc.nat(length - 1))), {
        minLength: 1,
        maxLength: 3,
      }),
      awkwardText,
      async (picks, x) => {
        const script = picks.map(([w, p, n]) => NESTINGS[n!]!(PLACES[p!]!(WORDS[w!]!))).join("\n");
        const { log, error } = await shell(script, x);
        expect({ log, error }, script).toEqual({ log: `<${x}>`.repeat(picks.length), error: undefined });
      },
    ),
    { seed: 3, numRuns: Number(process.env.FUZZ_RUNS ?? 150) },
  ));

test.each([
  [`echo @; echo "@"; echo '@'`, AWKWARD, `${AWKWARD}\n`.repeat(3)],
  ["echo \"`echo '@'`\"", AWKWARD, `${AWKWARD}\n`],
  [`echo "$@ C:\\@" $@`, "5", "$5 C:\\5 $5\n"],
  ["cat <<'E'\n$HOME `a` \\\n\\@\nE\necho end", "\nE\n", "$HOME `a` \\\n\\\nE\n\nend\n"],
  ["echo $((@ + 1)) $[2*@] {1..@}; s=abcde; echo ${s:@} ${#s}; (( @ > 1 )) && [[ @ -eq 3 ]]", 3, "4 6 1 2 3\nde 5\n"],
  [
    "printf '[%s]' {{ params.x | join(' ') }} {{ '--' ~ params.x[0] }} {{ '-a -b' }}",
    ["a b", "*"],
    "[a b][*][--a b][-a][-b]",
  ],
  [`bash -c 'echo "$1"' _ @; eval "echo $(printf %q @)"`, AWKWARD, `${AWKWARD}\n`.repeat(2)],
  ["printf %s @ | wc -c", "'é".repeat(100_000), "300000\n"],
])("%s", async (script, x, log) => {
  expect(await shell(script, x)).toMatchObject({ log, error: undefined });
});

test.each([
  ["echo $(( @ + 1 ))", "shell arithmetic"],
  ["(( '@' ))", "shell arithmetic"],
  ["[[ 1 -lt '@' ]]", "shell arithmetic"],
  ["let n=@", "shell arithmetic"],
  ["echo ${s:@}", "shell arithmetic"],
  ["echo ${a[{{ params.x }}]}", "not a plain word"],
  ["true && @", "run as a command"],
  ['eval "echo @"', "second shell"],
  ["sudo -u etl bash -ec 'echo @'", "second shell"],
  ["ssh host ls @", "second shell"],
  ["bash <<'E'\necho @\nE", "second shell"],
  ["cat <<@\nx", "delimiter"],
])("%s refuses text", async (script, message) => {
  const { error, log } = await shell(script);
  expect(error).toContain(message);
  expect(log).toBe("");
});

test("a value cannot reach arithmetic through a variable", async () => {
  const x = "a[$(echo ran >&2)]";
  expect((await shell("n=@; echo $((n + 1))", x)).error).toContain("name[$(command)]");
  expect((await shell("n=@; let n++", "a[b[0]+`echo ran >&2`]")).error).toContain("name[$(command)]");
  expect((await shell("[[ -n @ ]] && echo @", "list[a (b)]")).output).toBe("list[a (b)]");
  expect((await shell("echo @", x)).output).toBe(x);
});

test("the rendered script can be pasted into bash", async () => {
  const first = await shell(`echo @ "@" '@' {{ ds }}`);
  expect(first.rendered?.script).toMatch(/^echo 'O'\\''Brien & Sons; \$\(x\)' .* 2026-03-09$/);
  expect((await shell(first.rendered!.script!)).output).toBe(first.output);
});

test("the output is the last line of stdout, and the log has both streams", async () => {
  const { output, log } = await shell("echo one; printf 'two\\r\\n\\n'; echo oops > /dev/stderr");
  expect(output).toBe("two");
  expect(log).toContain("oops\n");
});

test("exit codes", async () => {
  expect((await shell("echo no data; exit 99")).outcome).toEqual({
    kind: "skipped",
    reason: "The script exited with code 99: no data",
  });
  expect((await shell("echo a; echo disk full >&2; exit 3")).error).toBe("The script exited with code 3: disk full");
  expect((await shell("kill -9 $$")).error).toBe("The script was ended by SIGKILL");
  expect((await shell("exit 99", "", { skipOnExitCode: null })).outcome.kind).toBe("failed");
  expect((await shell("exit 4", "", { skipOnExitCode: [4] })).outcome.kind).toBe("skipped");
});

test("env, cwd, the item and the context", async () => {
  const options = { env: { WHO: "{{ params.x }}", N: 2 }, cwd: tmpdir() };
  const script = 'echo "$WHO $N $PWD {{ item }} $AIRFLOW_CTX_TASK_ID $AIRFLOW_CTX_MAP_INDEX $AIRFLOW_CTX_LOGICAL_DATE"';
  const { output } = await shell(script, AWKWARD, options, { mapIndex: 1, item: encodeValue("eu") });
  expect(output).toBe(`${AWKWARD} 2 ${realpathSync(tmpdir())} eu t 1 2026-03-09T00:00:00+00:00`);
  expect((await shell("true", "", { cwd: "nowhere" })).error).toMatch(/there is no folder .*nowhere/);
});

test("command passes each argument as it is", async () => {
  const { output } = await command([process.execPath, "-p", "process.argv[1]", "{{ params.x }} $HOME"]);
  expect(output).toBe(`${AWKWARD} $HOME`);
  expect((await command(["no-such-program"])).error).toMatch(/Cannot run no-such-program: .* not found/);
  expect((await command(["{{ params.x }}"], "true")).error).toContain("run as a command");
  expect((await command(["sh", "-c", "echo {{ params.x }}"])).error).toContain("second shell");
  expect((await command(["echo", "{{ params.x }}"], "x".repeat(3_000_000))).error).toContain("too long");
});

test("in a task process: a stop, a child left behind, and secrets", async () => {
  const secret = `pa'ss"wörd $(1)!`;
  const { start, run } = await openPool(
    `d.shell("slow", "trap 'echo cleaned up; exit' TERM; sleep 600 & echo pid $!; wait");
    d.shell("leaves", "sleep 600 & echo $!");
    d.shell("secret", \`{% set s = var.value.api_token %}echo {{ s }} "{{ s }}" '{{ s | tojson }}' {{ s | urlencode }}; exit 1\`);`,
    { services: { variable: async () => secret } as any },
  );
  const slow = start("slow");
  const pid = Number(/pid (\d+)/.exec(await slow.logged("pid "))![1]);
  slow.stop();
  expect((await slow.done).log).toContain("cleaned up");
  expect(isAlive(pid)).toBe(false);

  expect((await run("leaves")).output).toMatch(/^\d+$/);

  const shown = JSON.stringify(await run("secret"));
  expect(shown).toContain("***");
  expect(shown).not.toMatch(/rd( |%20)/);
});
