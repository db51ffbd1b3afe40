// Command serve puts sandbox folders behind a stand-in tenant, to try dspgen and SAP's CLI together:
//
//	go run ./internal/sandbox/front/serve -secrets secrets.json DEV=dev PROD=prod
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/sandbox/front"
	"dspgen/internal/space"
)

var (
	port     = flag.Int("port", 0, "the port on 127.0.0.1; 0 for any")
	secrets  = flag.String("secrets", "secrets.json", "where to write the secrets `file`")
	latency  = flag.Duration("latency", 0, "delay of every answer")
	taskTime = flag.Duration("task-time", 0, "extra time that each task of a chain takes")
	failOnce = flag.String("fail-once", "", "fail the first task whose name contains this `text`")
	fault    = flag.String("fault", "", "throttle, server-error, reset-before, reset-after, expire-token, hang, no-account, do-nothing, forbid or repeat-token")
	every    = flag.Int64("every", 10, "give the fault to every `N`th request")
)

func main() {
	if flag.Parse(); flag.NArg() == 0 || *every < 1 {
		log.Fatal("usage: serve [flags] SPACE=FOLDER...")
	}
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	var failed atomic.Bool
	beforeTask := func(ctx context.Context, task object.Task) error {
		if *failOnce != "" && strings.Contains(task.Object, *failOnce) && !failed.Swap(true) {
			return errors.New("out of memory")
		}
		return space.Sleep(ctx, *taskTime)
	}
	spaces := map[string]space.Space{}
	for _, argument := range flag.Args() {
		name, dir, found := strings.Cut(argument, "=")
		if !found {
			return fmt.Errorf("%q is not SPACE=FOLDER", argument)
		}
		box, err := sandbox.Open(dir, sandbox.Options{Background: true, BeforeTask: beforeTask})
		if err != nil {
			return err
		}
		defer box.Close()
		spaces[name] = box
	}
	server, err := front.Start(spaces, front.Options{Port: *port, Latency: *latency})
	if err != nil {
		return err
	}
	defer server.Close()
	var count atomic.Int64
	server.Inject(func(request front.Request) (chosen front.Fault) {
		if count.Add(1)%*every == 0 {
			chosen = front.Fault(*fault)
		}
		fmt.Fprintln(os.Stderr, time.Now().Format("15:04:05.000"), request.Verb, request.Space, request.Type, request.Name, chosen)
		return chosen
	})
	if err := os.WriteFile(*secrets, server.ClientSecrets(), 0o600); err != nil {
		return err
	}
	fmt.Printf("--host %s --secrets-file %s\n", server.URL, *secrets)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	<-ctx.Done()
	return nil
}
