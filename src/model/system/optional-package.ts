import { messageOf, UserError } from "../errors.ts";

/** Awaits an `import()` that needs optional peer dependencies, and says how to get them if they are missing. */
export async function withPackages<Module>(
  feature: string,
  packages: string[],
  imported: Promise<Module>,
): Promise<Module> {
  try {
    return await imported;
  } catch (error) {
    const missing = /^Cannot find package '([^']+)'/.exec(messageOf(error))?.[1];
    if (missing === undefined) throw error;
    throw new UserError(
      `${feature} needs the package "${missing}", which is not installed beside Millrace. Run: npm install ${packages.join(" ")}`,
    );
  }
}
