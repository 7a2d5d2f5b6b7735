// Bundles one entry point with esbuild, and prints esbuild's metafile as JSON.
// Usage: node bundle.ts ENTRY_POINT OUTPUT_DIRECTORY [--format FORMAT] [--config SITE_JSON_FILE]
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { type BuildOptions, build } from "esbuild";

const OPTIONS_BY_FORMAT: Record<string, BuildOptions> = {
  /** ES modules with lazy chunks, and content hashes in their names. */
  module: { format: "esm", target: "es2024", splitting: true, entryNames: "[name]-[hash]" },
  /** One classic script, without a hash in its name. */
  classic: { format: "iife", target: "es2024" },
  /** A classic script that old browsers can parse. */
  legacy: { format: "iife", target: "es2015" },
};

const { values, positionals } = parseArgs({
  options: { format: { type: "string", default: "module" }, config: { type: "string" } },
  allowPositionals: true,
});
const [entryPoint, outputDirectory] = positionals;
const { metafile } = await build({
  ...OPTIONS_BY_FORMAT[values.format],
  entryPoints: [entryPoint],
  outdir: outputDirectory,
  bundle: true,
  minify: true,
  metafile: true,
  charset: "utf8",
  external: ["node:*", "ws"],
  loader: { ".woff2": "file" },
  define: {
    SITE: values.config ? readFileSync(values.config, "utf8") : "{}",
    "process.env.NODE_ENV": '"production"',
  },
  logLevel: "error",
});
console.log(JSON.stringify(metafile));
