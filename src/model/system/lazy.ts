/** Calls `make` once, on first use. Even a repeated `import()` costs a trip to the thread of the module hooks. */
export function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
