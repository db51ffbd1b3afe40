package main

import (
	"context"

	"dspgen/dspcli"
	"dspgen/internal/space"
)

func (a *app) cliOptions() dspcli.Options {
	return dspcli.Options{CLI: a.cli, Host: a.host, SecretsFile: a.secretsFile, Jobs: a.jobs, Timeout: a.timeout, Log: a.log}
}

// openClient gives the one client that all spaces of a command share.
func (a *app) openClient(ctx context.Context) (*dspcli.Client, error) {
	if a.opened.client == nil {
		client, err := dspcli.Open(ctx, a.cliOptions())
		if err != nil {
			return nil, err
		}
		a.opened.client = client
		a.closeAtExit(client)
	}
	return a.opened.client, nil
}

// openTenant gives a space through SAP's CLI. The login outlasts throttling and short outages.
func (a *app) openTenant(ctx context.Context, id string) (space.Space, error) {
	client, err := space.Persist(ctx, a.patience(), func() (*dspcli.Client, error) { return a.openClient(ctx) })
	if err != nil {
		return nil, err
	}
	return client.Space(id), nil
}
