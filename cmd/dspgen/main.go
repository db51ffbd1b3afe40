// Command dspgen generates and deploys SAP Datasphere objects through SAP's datasphere CLI.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"dspgen/internal/terminal"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(execute(ctx, os.Args[1:], terminal.System()))
}
