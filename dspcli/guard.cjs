// Loaded before SAP's CLI in every process that dspgen starts. The folder of this file is the process's own.
const fs = require("node:fs");
const { PassThrough } = require("node:stream");

// Set here and not by dspgen, because a version manager needs the real home to find Node.js.
process.env.HOME = process.env.USERPROFILE = __dirname;

// Let Node.js agree on TLS 1.3 or 1.2. The CLI's own way tries one after the other, and loses the status of a refusal on the second.
process.env.CLI_LEGACY_TLS_DETECTION ??= "true";

// Ctrl-C is for dspgen to handle. However dspgen ends, the system closes the pipes, and a write may notice that first.
process.on("SIGINT", () => {});
const leave = () => {
  try {
    process.chdir(require("node:path").dirname(__dirname));
    fs.rmSync(__dirname, { recursive: true, force: true, maxRetries: 3 });
  } finally {
    process.exit(1);
  }
};
exports.input = process.stdin;
exports.input.on("close", leave).resume().unref();
process.stdout.on("error", leave);
process.stderr.on("error", leave);

// Nobody can answer a prompt. The exit status is exitAsked in reply.go.
const keyboard = new PassThrough().on("newListener", (event) => event === "keypress" && process.exit(86));
Object.defineProperty(process, "stdin", { get: () => keyboard });
