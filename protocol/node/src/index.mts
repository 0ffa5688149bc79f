// Both module systems share one copy of the classes, so that instanceof holds across them.
export * from "./index.js";
