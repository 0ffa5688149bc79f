import { defineConfig } from "vite";

export default defineConfig(({ mode }) => {
  if (mode === "main" || mode === "preload") {
    // A sandboxed preload must be one CommonJS file.
    const output =
      mode === "main"
        ? ({ format: "es", entryFileNames: "main.js" } as const)
        : ({ format: "cjs", entryFileNames: "preload.cjs" } as const);
    return {
      build: {
        ssr: `src/main/${mode}.ts`,
        outDir: `dist/${mode}`,
        rolldownOptions: { external: ["electron", "subagentd"], output },
      },
    };
  }
  return {
    root: "src/renderer",
    base: "./",
    build: {
      outDir: "../../dist/renderer",
      emptyOutDir: true,
      reportCompressedSize: false,
      chunkSizeWarningLimit: 2000,
      // "use client" in the libraries means nothing outside a server framework.
      rolldownOptions: { checks: { moduleLevelDirective: false } },
    },
  };
});
