// One module, so that the renderer loads all of these with one import.
export { bodyOf, headerOf, jsonOf, urlOf } from "./http.ts";
export { argvOf, shellScriptOf } from "./shell.ts";
export { statementsOf } from "./sql.ts";
