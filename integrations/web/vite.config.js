// @ts-check
import { defineConfig } from "vite";

// The page. It can be served from any folder of any static host.
export default defineConfig({
  root: "page",
  base: "./",
  worker: { format: "es" },
  build: { outDir: "../site", emptyOutDir: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
});
