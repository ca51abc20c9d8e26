package main

import (
	"cmp"
	"context"
	"net/http"

	"assay/artifacts/result"
	"assay/jobs"
	"assay/jobs/index"
	"assay/openapi/client"
	"assay/rag"
	"assay/rag/models"
)

func (s *stack) retrievalModels(progress func(string)) (*models.Manager, error) {
	opts, err := s.config.RetrievalModels()
	opts.Tools, opts.Progress = s.tools(), progress
	manager := models.New(opts)
	s.onClose(manager.Close)
	return manager, err
}

// openRetrieval starts nothing: the models and the tables wait until they are asked for.
func (s *stack) openRetrieval(opts *jobs.Options) error {
	// A command's private server has one client, which is told already.
	progress := s.progress
	if opts.Private {
		progress = nil
	}
	manager, err := s.retrievalModels(progress)
	r := s.config.Retrieval
	opts.Retrieval = index.Retrieval{
		Engine: rag.New(opts.Store.Pool, manager), Profiles: r.Profiles, Default: r.Profile, Hits: r.Hits,
		Budget: r.Budget,
	}
	opts.Ollama = s.openOllama(manager.Own)
	return err
}

func (d *doctor) checkRetrieval(ctx context.Context) {
	const name = "retrieval models"
	manager, err := d.retrievalModels(nil)
	d.checkOllama(manager.Own)
	if err == nil && manager.OllamaURL != "" {
		ctx, cancel := context.WithTimeout(ctx, outsideLimit)
		defer cancel()
		err = manager.Ping(ctx)
	}
	r := d.config.Retrieval
	switch state, _ := manager.State(r.Profiles[r.Profile]); {
	case err != nil:
		d.add(name, checkProblem, err.Error(),
			"Check retrieval.ollamaUrl and ASSAY_OLLAMA_URL, or unset them to use Assay's own Ollama.")
	case state == models.Ready:
		d.add(name, checkOK, "the profile "+r.Profile+" is provisioned", "")
	default:
		d.add(name, checkNote, "the profile "+r.Profile+" is not provisioned yet",
			"The first assay retrieve, or run under s2, downloads it.")
	}
}

func awaitModels(ctx context.Context, s server, asked *client.Retrieval) error {
	resp, err := s.ProvisionRetrieval(ctx, client.RetrievalModelsRequest{Profile: result.OrZero(asked).Profile})
	_, err = followRetrieval(resp, err, nil)
	return err
}

// followRetrieval shows a stream's progress, and returns its last event.
func followRetrieval(resp *http.Response, err error, each func(client.TaskHits)) (last client.RetrievalEvent, _ error) {
	err = eachEvent(resp, err, func(e client.RetrievalEvent) {
		last = e
		if e.Type == "progress" {
			progress(result.OrZero(e.Message))
		} else if e.Task != nil && each != nil {
			each(*e.Task)
		}
	})
	return last, cmp.Or(err, outcome(last.Type, last.Message))
}
