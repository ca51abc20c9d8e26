// Package codebleu is the metric that records how like a reference the patch's
// Java is (Ren et al., arXiv 2009.10297). It gives the numbers of the PyPI
// package codebleu 0.7.0, oddities included, since published results use that.
package codebleu

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

type options struct {
	Reference string `json:"reference"`
	File      string `json:"file"`
}

func readOptions(raw sdk.Options) (opts options, err error) {
	if err = raw.Decode(&opts); err == nil && opts.File != "" && !filepath.IsLocal(opts.File) {
		err = fmt.Errorf("option file: %q is outside the repository", opts.File)
	}
	return opts, err
}

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	_, err := readOptions(raw)
	return err
}

// Run answers [sdk.OpEvaluate]. It is an [sdk.Module].
func Run(ctx context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	opts, err := readOptions(req.Options)
	if err != nil {
		return sdk.Response{}, err
	}
	reference := string(java.Decode([]byte(opts.Reference)))
	if strings.TrimSpace(reference) == "" {
		return unscored("the task has no reference"), nil
	}
	candidate, err := readCandidate(ctx, req, opts.File)
	if err == nil && strings.TrimSpace(candidate) == "" {
		return unscored("the patch adds and changes no method"), nil
	}
	var s Score
	if err == nil {
		s, err = Compare(ctx, reference, candidate)
	}
	if errors.Is(err, lang.ErrLimit) || errors.Is(err, fs.ErrNotExist) {
		return unscored(err.Error()), nil
	} else if err != nil {
		return sdk.Response{}, err
	}
	outputs := map[string]any{}
	for name, value := range map[string]float64{
		"codebleu": s.CodeBLEU(), "ngram": s.Ngram, "weightedNgram": s.WeightedNgram, "syntax": s.Syntax,
		"dataflow": s.Dataflow,
	} {
		outputs[name] = math.Round(value*1e4) / 1e4
	}
	return sdk.Response{
		Verdict: &sdk.Verdict{Passed: true, Message: fmt.Sprintf("CodeBLEU is %.3f.", s.CodeBLEU()), Outputs: outputs},
	}, nil
}

func unscored(why string) sdk.Response {
	return sdk.Response{
		Verdict: &sdk.Verdict{
			Passed: true, Message: "No score: " + why + ".", Outputs: map[string]any{"codebleu": nil},
		},
	}
}

// readCandidate returns the file, if one is named, or else the methods that the patch adds or changes.
func readCandidate(ctx context.Context, req sdk.Request, file string) (string, error) {
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return "", err
	}
	defer done()
	if file != "" {
		text, err := java.Text(change.After, file)
		return string(text), err
	}

	var text strings.Builder
	for _, f := range change.In(java.Language{}) {
		before, err := methodsOf(change.Before, f.Path)
		if err != nil {
			return "", err
		}
		after, err := methodsOf(change.After, f.Path)
		if err != nil {
			return "", err
		}
		known := map[string]bool{}
		for _, m := range before {
			known[m.key] = true
		}
		for _, m := range after {
			if !known[m.key] {
				text.WriteString(m.text + "\n")
			}
		}
		if text.Len() > lang.MaxBytes {
			return "", fmt.Errorf("the changed methods are %w: larger than %d bytes", lang.ErrLimit, lang.MaxBytes)
		}
	}
	return text.String(), nil
}

// method is a declaration with its Javadoc. Its key holds its class and code, and no layout.
// Comments count, unlike for [lang.Pair.Edited], since the reference is scored with its own.
type method struct{ key, text string }

func methodsOf(tree *lang.Tree, file string) ([]method, error) {
	f, err := java.NewProject(tree).Parse(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var methods []method
	end := 0
	for _, m := range f.Methods() {
		start := m.Node.Start
		if start < end {
			continue // It is part of the last one's text.
		}
		end = m.Node.End
		if m.Doc != nil {
			start = m.Doc.Start
		}
		methods = append(methods, method{
			m.Class.FullName() + " " + strings.Join(strings.Fields(f.Code(m.Node)), ""), string(f.Text[start:end]),
		})
	}
	return methods, nil
}
