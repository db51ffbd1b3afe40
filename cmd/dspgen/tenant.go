package main

import (
	"context"

	"dspgen/dspcli"
	"dspgen/internal/space"
)

func (a *app) cliOptions() dspcli.Options {
	return dspcli.Options{CLI: a.cli, Host: a.host, SecretsFile: a.secretsFile, Jobs: a.jobs, Timeout: a.timeout, Log: a.log}
}

// openTenant gives a space through SAP's CLI. All spaces of a command share one client.
func (a *app) openTenant(ctx context.Context, id string) (space.Space, error) {
	if a.opened.client == nil {
		client, err := dspcli.Open(ctx, a.cliOptions())
		if err != nil {
			return nil, err
		}
		a.opened.client = client
		a.closeAtExit(client)
	}
	return a.opened.client.Space(id), nil
}
