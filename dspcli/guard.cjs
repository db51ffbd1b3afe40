// Loaded before SAP's CLI in every process that dspgen starts. The folder of this file is the process's own.
const fs = require("node:fs");
const { PassThrough } = require("node:stream");

// Set here and not by dspgen, because a version manager needs the real home to find Node.js.
process.env.HOME = process.env.USERPROFILE = __dirname;

// Ctrl-C is for dspgen to handle. However dspgen ends, the system closes this pipe.
process.on("SIGINT", () => {});
exports.input = process.stdin;
exports.input.on("close", () => {
  try {
    process.chdir(require("node:path").dirname(__dirname));
    fs.rmSync(__dirname, { recursive: true, force: true, maxRetries: 3 });
  } finally {
    process.exit(1);
  }
});
exports.input.resume().unref();

// Nobody can answer a prompt. The exit status is exitAsked in reply.go.
const keyboard = new PassThrough().on("newListener", (event) => event === "keypress" && process.exit(86));
Object.defineProperty(process, "stdin", { get: () => keyboard });
