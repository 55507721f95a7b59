import type { V1Container, V1PodSpec, V1PodTemplateSpec } from "@kubernetes/client-node";
import { parse } from "yaml";
import { messageOf, UserError } from "../../model/errors.ts";

export interface PodTemplate extends V1PodTemplateSpec {
  spec: V1PodSpec;
}

/** The container of this name runs the try, whatever it was called in the template. */
export const TASK_CONTAINER = "task";

/** Takes the YAML of a Pod or a PodTemplate. */
export function parsePodTemplate(text: string, file: string): PodTemplate {
  let document: { template?: V1PodTemplateSpec } & V1PodTemplateSpec;
  try {
    document = parse(text, { merge: true }) ?? {};
  } catch (error) {
    throw new UserError(`The pod template ${file} is not valid YAML: ${messageOf(error)}`);
  }
  const { metadata, spec } = document.template ?? document;
  const containers: V1Container[] = Array.isArray(spec?.containers) ? spec.containers : [];
  const main = containers.find((container) => container?.name === TASK_CONTAINER) ?? containers[0];
  if (!main?.image) {
    throw new UserError(`The pod template ${file} has no image. Write it as a Pod, with spec.containers[0].image.`);
  }
  main.name = TASK_CONTAINER;
  return { metadata, spec: { ...spec, containers } };
}
