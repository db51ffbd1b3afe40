// Hosts SAP's CLI through its documented module interface: one request a line in, one answer a line out.
const { format } = require("node:util");
const { input } = require("./guard.cjs");
Error.stackTraceLimit = 0; // the CLI takes thousands of traces whenever it loads its commands
const loading = import(require("node:url").pathToFileURL(process.argv[2]));

(async () => {
  let commands, printed;
  for await (const line of require("node:readline").createInterface({ input: input.ref() })) {
    const { host, command, options } = JSON.parse(line);
    const cli = await loading;
    const answer = { printed: (printed = []) };
    try {
      if (host) {
        cli.configure({ customLogger: { output: (...parts) => printed.push(format(...parts)) } });
        commands = await cli.getCommands(host);
      } else if (commands[command]) await commands[command](options);
      else throw new Error("unknown command");
    } catch (error) {
      answer.failure = String(error?.message || error);
      answer.retryAfter = error?.response?.headers?.["retry-after"];
    }
    process.stdout.write(`\n\x1e${JSON.stringify(answer)}\n`);
  }
})();
