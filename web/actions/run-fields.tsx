import type { ReactNode } from "react";
import { CodeField, Field, SelectField, TextField } from "../parts/controls.tsx";
import { textOf } from "../parts/dialog.tsx";
import type { Param } from "./params.ts";

/** A day, and a time for DAGs that run more often than that. `dateOf` reads it. */
export function DateField({
  name,
  label,
  hint,
  required,
}: {
  name: string;
  label: string;
  hint?: string;
  required?: boolean;
}): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(props) => (
        <div className="date-field">
          <input {...props} type="date" name={name} min="1900-01-01" max="9999-12-31" required={required} />
          <input name={`${name} time`} aria-label={`${label}: time of day`} placeholder="hh:mm" autoComplete="off" />
        </div>
      )}
    </Field>
  );
}

export const dateOf = (form: FormData, name: string): string | undefined =>
  `${textOf(form, name)} ${textOf(form, `${name} time`)}`.trim() || undefined;

/** The fields that `confOf` reads. A DAG without a schema takes any JSON object. */
export function ParamFields({ params }: { params: Param[] }): ReactNode {
  if (params.length === 0)
    return <CodeField label="Conf" name="conf" rows={2} placeholder="{}" hint="Optional. A JSON object." />;
  return params.map(({ name, kind, choices, required, description, initial }) => {
    const props = { label: name, name: `param ${name}`, hint: description, required, defaultValue: initial };
    if (kind === "json") return <CodeField key={name} {...props} rows={2} placeholder="JSON" />;
    if (choices.length === 0) {
      return (
        <TextField
          key={name}
          {...props}
          type={kind === "integer" ? "number" : kind}
          step={kind === "number" ? "any" : undefined}
        />
      );
    }
    return (
      <SelectField key={name} {...props}>
        {initial === "" && <option value="">Not set</option>}
        {choices.map((choice) => (
          <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
            {typeof choice === "string" ? choice : JSON.stringify(choice)}
          </option>
        ))}
      </SelectField>
    );
  });
}
