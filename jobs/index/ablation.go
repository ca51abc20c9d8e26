package index

import (
	"context"
	"fmt"

	"assay/jobs/library"
	"assay/rag/chunk"
)

// Ablation returns the work of comparing the chunkers on the repositories of some tasks, or a [domain.Refusal]. It
// needs no database and no model.
func Ablation(
	ctx context.Context, l *library.Library, benchmark string, globs []string, progress library.Progress,
) (func(context.Context, library.Progress) ([]chunk.Strategy, error), error) {
	source, err := selectTasks(ctx, l, benchmark, globs, progress)
	return func(ctx context.Context, progress library.Progress) ([]chunk.Strategy, error) {
		ablation := chunk.NewAblation()
		for _, name := range source.repositories() {
			files, err := source.files(ctx, name, progress)
			if err != nil {
				return nil, err
			}
			progress("chunking " + files.Name)
			if err := ablation.AddRepository(ctx, files.Dir); err != nil {
				return nil, fmt.Errorf("chunk %s: %w", files.Name, err)
			}
		}
		return ablation.Results(), nil
	}, err
}
