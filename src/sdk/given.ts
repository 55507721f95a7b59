/** A value, or a function of the context that gives it. */
export type Given<T, Context> = T | ((context: Context) => T | Promise<T>);

export async function resolveGiven<T, Context>(given: Given<T, Context>, context: Context): Promise<T> {
  return typeof given === "function" ? (given as (context: Context) => T)(context) : given;
}
