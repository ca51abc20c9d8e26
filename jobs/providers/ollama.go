package providers

import (
	"context"
	"slices"
	"strings"

	"assay/agentrun/gateway"
	"assay/deploy/background"
	"assay/deploy/ollama"
	"assay/rag/models"
)

// Ollama gets the models of the providers whose dialect it is.
type Ollama struct {
	own   *ollama.Own
	pulls *background.Tasks
}

// NewOllama starts nothing. It must be closed before own is.
func NewOllama(own *ollama.Own) *Ollama { return &Ollama{own, background.New()} }

// Close ends its pulls.
func (o *Ollama) Close() error {
	o.pulls.Close()
	return nil
}

func (o *Ollama) server(ctx context.Context, p Provider) ollama.Server {
	return o.own.Or(ctx, ollama.Server{URL: p.BaseURL, Key: p.Key})
}

// pull returns the download under way, or a new one. It ends at once if the model is there.
func (o *Ollama) pull(server ollama.Server, model string) *background.Task {
	key := server.URL + " " + model
	return o.pulls.Start(key, "getting "+model, func(ctx context.Context, progress func(string)) error {
		return server.Pull(ctx, model, progress)
	})
}

// Models lists the models of any provider. For an Ollama, those are the ones that have been pulled.
func (o *Ollama) Models(ctx context.Context, name string, p Provider) ([]string, error) {
	if p.Dialect != gateway.Ollama {
		return gateway.Models(ctx, p.Upstream(name))
	}
	list, err := o.server(ctx, p).List(ctx)
	ids := []string{}
	for _, m := range list {
		if !strings.HasPrefix(m.Name, models.EmbedderName+":") {
			ids = append(ids, m.Name)
		}
	}
	slices.Sort(ids)
	return ids, err
}
