import { defineConfig } from "vite";

// For `npm run dev`. The Host header stays the page's own, so the server sees no foreign origin.
const server = { target: process.env.ASSAY_URL ?? "http://127.0.0.1:3000", changeOrigin: false };

export default defineConfig({
  build: {
    outDir: "built/app",
    // The first versions with light-dark().
    target: ["chrome123", "firefox120", "safari17.5"],
    assetsInlineLimit: 0,
    // React Query marks its modules for server rendering, which is not used here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "licenses.txt" },
  },
  server: { proxy: { "/api": server, "/openapi.json": server } },
});
